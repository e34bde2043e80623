"""R's glmnet for Python: the same digits, several times faster, and no need for R."""

from . import r as r
