"""Survival curves from a Cox fit, and measures of any risk score."""

from .baseline import survfit
from .curves import SurvivalCurves
from .measures import c_index, coxgrad, coxnet_deviance

__all__ = ["SurvivalCurves", "c_index", "coxgrad", "coxnet_deviance", "survfit"]
