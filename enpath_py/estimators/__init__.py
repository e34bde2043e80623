"""scikit-learn estimators with glmnet's digits. They need the "sklearn" extra."""

from .._support.extras import require

require("sklearn", "sklearn")

from .classifier import GlmnetClassifier  # noqa: E402
from .regressor import GlmnetRegressor  # noqa: E402
from .selector import GlmnetSelector  # noqa: E402

__all__ = ["GlmnetClassifier", "GlmnetRegressor", "GlmnetSelector"]
