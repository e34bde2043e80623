"""Results as text: lines for the terminal, and Markdown for the performance page."""

from collections.abc import Iterable

from .lineup import CONTENDERS, CORES
from .results import (
    Measurement,
    Results,
    Row,
    Suite,
    contenders_in,
    mean_speedup,
    ratio_text,
    speedup,
)

_LINE = "{:<24}{:<14}{:>10}{:>7}{:>9}{:>9}{:>8}{:>10}  {}"
HEADER = _LINE.format(
    "case", "contender", "time", "calls", "vs R", "vs peer", "memory", "distance", "parity"
)
_RIVALS = {"R": "R", "R-parallel": "R-parallel", "peer": "the fastest peer"}


def _time(seconds: float) -> str:
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _parity(measured: Measurement) -> str:
    if measured.mismatches is None:
        return ""
    return "FAILS: " + "; ".join(measured.mismatches) if measured.mismatches else "yes"


def line(case: str, row: Row, name: str) -> str:
    measured = row[name]
    if measured.seconds is None:
        return f"{case:<24}{name:<14}{measured.status} {measured.detail}".rstrip()
    is_ours = CONTENDERS[name].role == "ours"
    return _LINE.format(
        case,
        name,
        _time(measured.seconds),
        measured.calls,
        ratio_text(speedup(row, name)),
        ratio_text(speedup(row, name, "peer")) if is_ours else "",
        _number(measured.memory, ".2f"),
        _number(measured.distance, ".0e"),
        _parity(measured),
    ).rstrip()


def means(results: Results) -> Iterable[str]:
    for suite_name, suite in results.suites.items():
        for name in contenders_in(suite):
            rivals = _RIVALS if CONTENDERS[name].role == "ours" else {"R": "R"}
            parts = [
                f"{mean} over {label}"
                for rival, label in rivals.items()
                if rival != name and (mean := mean_speedup(suite, name, rival))
            ]
            if parts:
                yield f"- {suite_name}, {name}: {', '.join(parts)}"


def setup(results: Results) -> Iterable[str]:
    for label, text in results.setup.items():
        yield f"- {label}: {text}."
    versions = {
        name: measured.version
        for suite in results.suites.values()
        for row in suite.values()
        for name, measured in row.items()
        if measured.version
    }
    for name, contender in CONTENDERS.items():
        if name in versions:
            threads = contender.threads or CORES
            cores = "1 thread" if threads == 1 else f"all {threads} cores"
            yield f"- {name}: {versions[name]}, {cores}."


def _table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def _time_cell(row: Row, name: str) -> str:
    seconds, ratio = row[name].seconds, speedup(row, name)
    if seconds is None:
        return row[name].status
    return _time(seconds) + (f" ({ratio_text(ratio)})" if ratio and name != "R" else "")


def _cost_cell(measured: Measurement) -> str:
    parts = _number(measured.memory, ".2f"), _number(measured.distance, ".0e")
    return f"{parts[0]} ({parts[1]})".strip() if parts[1] else parts[0]


def markdown(suite: Suite) -> str:
    """A table of times, and one of memory and distance."""
    names = sorted(contenders_in(suite), key=lambda name: CONTENDERS[name].role == "peer")
    header = ["Case", *names]
    times = [[case, *(_time_cell(row, name) for name in names)] for case, row in suite.items()]
    times.append(
        [
            "**Geometric mean**",
            *("" if name == "R" else mean_speedup(suite, name) for name in names),
        ]
    )
    costs = [[case, *(_cost_cell(row[name]) for name in names)] for case, row in suite.items()]
    lead_header = []
    if "enpath" in names and (mean_lead := mean_speedup(suite, "enpath", "peer")):
        lead_header = ["enpath over the fastest peer"]
        leads = [ratio_text(speedup(row, "enpath", "peer")) for row in suite.values()]
        for cells, lead in zip(times, [*leads, mean_lead], strict=True):
            cells.append(lead)
    return "\n\n".join(
        [
            "Time, and in brackets the speed as a multiple of R's:",
            _table(header + lead_header, times),
            "Extra peak memory as a multiple of the size of x, and in brackets the largest "
            "difference from R's coefficients as a share of the largest one:",
            _table(header, costs),
        ]
    )
