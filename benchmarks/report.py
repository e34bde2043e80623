"""Results as lines for the terminal."""

from collections.abc import Iterable

from .lineup import CONTENDERS
from .results import (
    Measurement,
    Results,
    Row,
    Rows,
    contenders_in,
    mean_speedup,
    ratio_text,
    speedup_text,
    speedups,
)

_LINE = "{:<28}{:<14}{:>12}{:>7}{:>13}{:>12}{:>10}  {}"
HEADER = _LINE.format("case", "contender", "time", "calls", "vs R", "vs peer", "distance", "parity")
_RIVALS = {"R": "R", "R-parallel": "R-parallel", "peer": "the fastest peer"}


def seconds_text(seconds: float) -> str:
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def time_text(measured: Measurement) -> str:
    if measured.seconds is None:
        return measured.status
    return ("over " if measured.status == "cut off" else "") + seconds_text(measured.seconds)


def _parity(measured: Measurement) -> str:
    if measured.mismatches is None:
        return measured.detail
    return "FAILS: " + "; ".join(measured.mismatches) if measured.mismatches else "yes"


def line(case: str, row: Row, name: str) -> str:
    measured = row[name]
    return _LINE.format(
        case,
        name,
        time_text(measured),
        measured.calls or "",
        speedup_text(row, name),
        speedup_text(row, name, "peer") if CONTENDERS[name].role == "ours" else "",
        "" if measured.distance is None else f"{measured.distance:.0e}",
        _parity(measured),
    ).rstrip()


def brief_line(suite: str, case: str, row: Row) -> str:
    text = f"{suite:<14}{case:<28}R {time_text(row['R']):>8}"
    for name, measured in row.items():
        if CONTENDERS[name].role == "ours":
            lead = speedup_text(row, name, "peer")
            text += f"  {name} {time_text(measured):>8} {speedup_text(row, name):>6}"
            text += f"  peer {lead:>6}" * bool(lead) + "  NO PARITY" * bool(measured.mismatches)
    return text


def slowest(rows: Rows, name: str, over: str = "R", count: int = 4) -> str:
    ratios = sorted(speedups(rows, name, over).items(), key=lambda item: item[1])
    return ", ".join(f"{case} {ratio_text(ratio)}" for case, ratio in ratios[:count])


def means(results: Results) -> Iterable[str]:
    for suite, rows in results.items():
        for name in contenders_in(rows):
            ours = CONTENDERS[name].role == "ours"
            for rival in _RIVALS if ours else ["R"]:
                if rival != name and (mean := mean_speedup(rows, name, rival)):
                    worst = f"; {slowest(rows, name, rival)}" if ours else ""
                    yield f"- {suite}, {name}: {mean} over {_RIVALS[rival]}{worst}"


def faults(results: Results) -> list[str]:
    """What makes the run a failure. A peer's trouble is only a result."""
    return [
        f"{suite} {case} {name}: {fault}"
        for suite, rows in results.items()
        for case, row in rows.items()
        for name, measured in row.items()
        if CONTENDERS[name].role != "peer"
        for fault in (measured.mismatches or [] if measured.status == "ok" else [measured.detail])
    ]


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])
