"""The record of a run, where it is stored, and the ratios that follow from it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from .lineup import CONTENDERS


@dataclass
class Measurement:
    status: str = "ok"  # or "not offered", "cut off", "failed"
    detail: str = ""
    seconds: float | None = None  # the best; when cut off, a lower bound
    calls: int = 0
    distance: float | None = None  # from R's coefficients
    mismatches: list[str] | None = None  # None where parity was not checked
    version: str = ""


Row = dict[str, Measurement]  # one case, by contender
Rows = dict[str, Row]  # by case
Results = dict[str, Rows]  # by suite


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder / "results.json"
        saved = json.loads(self._file.read_text()) if self._file.exists() else {}
        self.results: Results = {
            suite: {
                case: {name: Measurement(**values) for name, values in row.items()}
                for case, row in rows.items()
            }
            for suite, rows in saved.items()
        }

    def row(self, suite: str, case: str) -> Row:
        return self.results.setdefault(suite, {}).setdefault(case, {})

    def save(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self._file.with_suffix(".draft")  # an interruption must not cut the file short
        draft.write_text(json.dumps(self.results, default=asdict, indent=1) + "\n")
        draft.replace(self._file)


def contenders_in(rows: Rows) -> list[str]:
    return [name for name in CONTENDERS if any(name in row for row in rows.values())]


def fastest(row: Row, among: str) -> str | None:
    """`among` is a role, or one contender."""
    times = {
        name: measured.seconds
        for name, measured in row.items()
        if measured.seconds and among in (name, CONTENDERS[name].role)
    }
    return min(times, key=times.__getitem__, default=None)


def speedup(row: Row, name: str, over: str = "R") -> float | None:
    """How many times faster `name` is than a contender, or than the fastest "peer"."""
    rival, seconds = fastest(row, over), row[name].seconds if name in row else None
    return (row[rival].seconds or 0) / seconds if rival and seconds else None


def speedups(rows: Rows, name: str, over: str = "R") -> dict[str, float]:
    return {case: ratio for case, row in rows.items() if (ratio := speedup(row, name, over))}


def speedup_text(row: Row, name: str, over: str = "R") -> str:
    """A bound, if either was cut off."""
    if not (text := ratio_text(speedup(row, name, over))):
        return ""
    if row[name].status == "cut off":
        return f"under {text}"
    return f"over {text}" if row[fastest(row, over) or name].status == "cut off" else text


def mean_speedup(rows: Rows, name: str, over: str = "R") -> str:
    """The geometric mean, saying so if it leaves cases out. A bound counts as a time."""
    ratios = speedups(rows, name, over)
    if not ratios:
        return ""
    coverage = f" ({len(ratios)} of {len(rows)})" if len(ratios) < len(rows) else ""
    return ratio_text(geometric_mean(ratios.values())) + coverage


def ratio_text(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.{2 if ratio < 1 else 1 if ratio < 100 else 0}f}x"
