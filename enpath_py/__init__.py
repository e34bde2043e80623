"""R's glmnet for Python: the same digits, several times faster, and no need for R."""

from . import r as r
from .make_x import make_x as make_x
from .make_x import na_replace as na_replace
