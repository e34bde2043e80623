"""R's caret, for glmnet: its splits and `train`, with the same digits from the same seed."""

from .control import TrainControl, train_control
from .model import Train
from .splits import create_data_partition, create_folds
from .training import train

__all__ = [
    "Train",
    "TrainControl",
    "create_data_partition",
    "create_folds",
    "train",
    "train_control",
]
