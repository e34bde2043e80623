"""One call of `glmnet` or `cv_glmnet`."""

from dataclasses import dataclass
from typing import Any

import enpath_py as ep


@dataclass(frozen=True)
class Case:
    x: Any
    y: Any
    arguments: dict[str, Any]
    exact: bool = False  # whether to ask for coefficients with exact=True as well

    @property
    def cv(self) -> bool:
        return "foldid" in self.arguments

    @property
    def family(self) -> str:
        """Its name, or "object" for a family object."""
        family = self.arguments["family"]
        return family if isinstance(family, str) else "object"

    def fit(self, **changes: Any) -> Any:
        return (ep.cv_glmnet if self.cv else ep.glmnet)(self.x, self.y, **self.arguments | changes)
