"""Writes results into the performance page, between its marker comments."""

import re
from pathlib import Path

from . import report
from .results import Results

CHARTED = ("path", "cv")


def update_page(page: Path, results: Results) -> None:
    """Replace the sections that the run has figures for, and leave the others."""
    sections = {name: report.markdown(suite) for name, suite in results.suites.items()}
    charted = {name: suite for name, suite in results.suites.items() if name in CHARTED}
    picture = page.with_suffix(".svg")
    if charted:
        sections["chart"] = f"![Speed as a multiple of R's, by workload]({picture.name})"
        sections["setup"] = "\n".join(report.setup(results))

    text = page.read_text(encoding="utf-8")
    for name, body in sections.items():
        start, end = f"<!-- benchmark:{name} -->", f"<!-- /benchmark:{name} -->"
        old = re.search(f"{start}(.*?){end}", text, flags=re.DOTALL)
        if not old:
            raise ValueError(f"{page} has no place for the {name} section: add {start} and {end}")
        text = f"{text[: old.start(1)]}\n\n{body}\n\n{text[old.end(1) :]}"

    if charted:
        from .chart import draw  # only this step needs matplotlib

        draw(charted, picture)
    page.write_text(text, encoding="utf-8")
