"""One call of `glmnet` or `cv_glmnet`."""

from dataclasses import dataclass, replace
from typing import Any

import enpath_py as ep
from enpath_py._fitting.arguments import FOLDS


@dataclass(frozen=True)
class Case:
    x: Any
    y: Any
    arguments: dict[str, Any]
    exact: bool = False  # whether to ask for coefficients with exact=True as well
    seed: int = 1  # of R's stream and ours, before the call
    sample_kind: str = "Rejection"

    @property
    def seeding(self) -> dict[str, Any]:
        return {"seed": self.seed, "sample_kind": self.sample_kind}

    @property
    def cv(self) -> bool:
        return "foldid" in self.arguments or "nfolds" in self.arguments

    @property
    def family(self) -> str:
        """Its name, or "object" for a family object."""
        family = self.arguments["family"]
        return family if isinstance(family, str) else "object"

    def changed(self, **changes: Any) -> "Case":
        """None removes an argument."""
        merged = self.arguments | changes
        return replace(self, arguments={name: v for name, v in merged.items() if v is not None})

    def without_folds(self) -> "Case":
        return self.changed(**dict.fromkeys(FOLDS))

    def fit(self, **changes: Any) -> Any:
        return (ep.cv_glmnet if self.cv else ep.glmnet)(self.x, self.y, **self.arguments | changes)
