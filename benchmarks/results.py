"""The record of a run, its JSON form, and the ratios that follow from it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean

from .lineup import CONTENDERS


@dataclass
class Measurement:
    status: str = "ok"  # or "no such family", "timed out", "failed"
    detail: str = ""
    seconds: float | None = None  # the median
    calls: int = 0
    memory: float | None = None  # extra peak, as a multiple of the size of x
    distance: float | None = None  # from R's coefficients
    mismatches: list[str] | None = None  # None where parity was not checked
    version: str = ""


Row = dict[str, Measurement]  # one case, by contender
Suite = dict[str, Row]  # by case


@dataclass
class Results:
    setup: dict[str, str]
    suites: dict[str, Suite] = field(default_factory=dict)

    def save(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, file: Path) -> "Results":
        saved = json.loads(file.read_text())
        for suite in saved["suites"].values():
            for row in suite.values():
                row.update({name: Measurement(**values) for name, values in row.items()})
        return cls(**saved)

    def faults(self) -> list[str]:
        """What makes the run a failure. A peer's trouble is only a result."""
        return [
            f"{suite_name} {case} {name}: {fault}"
            for suite_name, suite in self.suites.items()
            for case, row in suite.items()
            for name, measured in row.items()
            if CONTENDERS[name].role != "peer"
            for fault in (
                measured.mismatches or [] if measured.status == "ok" else [measured.detail]
            )
        ]


def contenders_in(suite: Suite) -> list[str]:
    return list(next(iter(suite.values())))


def speedup(row: Row, name: str, over: str = "R") -> float | None:
    """How many times faster `name` is than a contender, or than the fastest "peer"."""
    rivals = [
        measured.seconds
        for rival, measured in row.items()
        if measured.seconds and over in (rival, CONTENDERS[rival].role)
    ]
    seconds = row[name].seconds
    return min(rivals) / seconds if rivals and seconds else None


def mean_speedup(suite: Suite, name: str, over: str = "R") -> str:
    """The geometric mean, saying so if it leaves cases out."""
    ratios = [ratio for row in suite.values() if (ratio := speedup(row, name, over))]
    if not ratios:
        return ""
    coverage = f" ({len(ratios)} of {len(suite)})" if len(ratios) < len(suite) else ""
    return ratio_text(geometric_mean(ratios)) + coverage


def ratio_text(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.{2 if ratio < 1 else 1 if ratio < 100 else 0}f}x"
