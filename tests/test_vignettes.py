import re
import runpy
from pathlib import Path

import pytest

RENDERER = runpy.run_path(str(Path(__file__).parents[1] / "vignettes" / "render.py"))


def needs_r(script):
    return bool(re.search(r"ep\.(compare|record)\(", script.read_text(encoding="utf-8")))


def without_output(page):
    return re.sub(r"(?s)```text\n.*?```\n\n", "", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(script, id=script.stem, marks=[pytest.mark.live] * needs_r(script))
        for script in RENDERER["VIGNETTES"]
    ],
)
def test_vignette_runs_and_its_page_is_current(script, tmp_path):
    RENDERER["render"](script, tmp_path)
    page = script.with_suffix(".md")
    assert without_output(tmp_path / page.name) == without_output(page)
    for figure in (tmp_path / "figures").iterdir():
        assert (script.parent / "figures" / figure.name).is_file()
