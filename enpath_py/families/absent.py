"""What a loaded fit has in place of a family whose code is not in its file."""

from dataclasses import dataclass
from typing import Any, NoReturn


@dataclass(frozen=True)
class AbsentFamily:
    """Coefficients and linear predictors work without the family. All else asks for it."""

    name: str
    probe: Any = None  # a few of its values, by which it is known again

    def _ask(self, *values: Any) -> NoReturn:
        raise ValueError(
            f"this needs the fit's own family, {self.name}, whose code is not stored with a fit; "
            "pass the object as family= to load, read_rds or from_r"
        )

    linkfun = linkinv = mu_eta = variance = dev_resids = _ask

    def __repr__(self) -> str:
        return f"{self.name} (not loaded)"
