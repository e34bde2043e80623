"""Writes results into the performance page, between its marker comments."""

import platform
import re
from pathlib import Path

from .cases import SUITES, Draw
from .lineup import CONTENDERS, CORES
from .report import markdown_table, slowest, time_text
from .results import Results, Row, Rows, fastest, mean_speedup, speedup_text
from .runner import THOROUGH

_OURS = {"enpath": "Speed", "enpath-1": "One thread", "enpath-avx2": "AVX2"}


def fill(page: Path, sections: dict[str, str]) -> None:
    text = page.read_text(encoding="utf-8")
    for name, body in sections.items():
        start, end = f"<!-- benchmark:{name} -->", f"<!-- /benchmark:{name} -->"
        old = re.search(f"{start}(.*?){end}", text, flags=re.DOTALL)
        if not old:
            raise ValueError(f"{page} has no place for the {name} section: add {start} and {end}")
        text = f"{text[: old.start(1)]}\n\n{body}\n\n{text[old.end(1) :]}"
    page.write_text(text, encoding="utf-8")


def update_page(page: Path, results: Results, draw: Draw) -> None:
    """Replace the sections that there are figures for, and leave the others."""
    timed = {
        name: rows
        for name, suite in SUITES.items()
        if (
            rows := {
                case: row
                for case in suite.cases
                if "enpath" in (row := results.get(name, {}).get(case, {}))
            }
        )
    }
    sections, charted = {"setup": _setup(timed, draw)}, {}
    for kind in ("path", "cv"):
        if suites := {name: rows for name, rows in timed.items() if SUITES[name].kind == kind}:
            sections[kind] = _table(suites, with_peers=kind == "path")
            charted[kind] = {case: row for rows in suites.values() for case, row in rows.items()}
    if others := [name for name in timed if SUITES[name].kind == "other"]:
        sections["others"] = "\n".join(_summary(name, timed[name]) for name in others)
    if charted:
        from .chart import draw_chart  # only this step needs matplotlib

        picture = page.with_suffix(".svg")
        draw_chart(charted, picture)
        sections["chart"] = f"![Speed as a multiple of R's, by problem]({picture.name})"
    fill(page, sections)


def _table(suites: Results, with_peers: bool) -> str:
    header = ["Problem", "R", "enpath_py", *_OURS.values(), "Over the fastest peer"]
    lines = []
    for suite, rows in suites.items():
        for case, row in rows.items():
            times = [time_text(row[name]) for name in ("R", "enpath")]
            lines.append([case, *times, *(speedup_text(row, name) for name in _OURS), _lead(row)])
        means = [
            *(mean_speedup(rows, name) for name in _OURS),
            mean_speedup(rows, "enpath", "peer"),
        ]
        label = f"**Geometric mean, {SUITES[suite].title}**"
        lines.append([label, "", "", *(mean and f"**{mean}**" for mean in means)])
    shown = slice(None if with_peers else -1)
    return markdown_table(header[shown], [cells[shown] for cells in lines])


def _lead(row: Row) -> str:
    peer = fastest(row, "peer")
    return f"{speedup_text(row, 'enpath', 'peer')} ({peer})" if peer else ""


def _summary(suite: str, rows: Rows) -> str:
    return (
        f"- **{SUITES[suite].title}** (`--suites {suite}`, {len(rows)} cases): "
        f"{mean_speedup(rows, 'enpath')}. The slowest are {slowest(rows, 'enpath')}."
    )


def _setup(results: Results, draw: Draw) -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = {
        name: measured.version
        for rows in results.values()
        for row in rows.values()
        for name, measured in row.items()
        if measured.version
    }
    contenders = [
        f"{contender.package or name} {versions[name]} "
        + ("(one thread)" if contender.threads == 1 else "(all cores)")
        for name, contender in CONTENDERS.items()
        if name in versions and (name in ("R", "enpath") or contender.role == "peer")
    ]
    return (
        f"- Machine: {cpu[1] if cpu else platform.machine()}, {CORES} cores, "
        f"{platform.system()}, Python {platform.python_version()}.\n"
        f"- Contenders: {', '.join(contenders)}.\n"
        f"- Problems: seed {draw.seed}, scale {draw.scale:g}, jitter {draw.jitter:g}.\n"
        f"- Times: {THOROUGH.describe()}."
    )
