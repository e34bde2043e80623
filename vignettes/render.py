"""Run this to write each vignette's page, with its output and figures.

A vignette is a script in the percent format, so editors and Jupytext open it as a notebook.
"""

import contextlib
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt

FOLDER = Path(__file__).parent
VIGNETTES = sorted(path for path in FOLDER.glob("*.py") if path.name != "render.py")


def cells(script: Path) -> Iterator[tuple[bool, str]]:
    """Whether each cell is code, and its text."""
    _, *parts = re.split(r"^# %%(.*)\n", script.read_text(encoding="utf-8"), flags=re.MULTILINE)
    for kind, text in zip(parts[::2], parts[1::2], strict=True):
        is_code = "[markdown]" not in kind
        yield is_code, (text if is_code else re.sub(r"(?m)^# ?", "", text)).strip()


def render(script: Path, folder: Path) -> None:
    plt.switch_backend("agg")
    (folder / "figures").mkdir(exist_ok=True)
    blocks: list[str] = []
    names: dict[str, object] = {"__name__": "__main__"}
    figures = 0
    for is_code, text in cells(script):
        blocks.append(f"```python\n{text}\n```" if is_code else text)
        if not is_code:
            continue
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(text, f"a cell of {script.name}", "exec"), names)
        if printed.getvalue():
            blocks.append(f"```text\n{printed.getvalue().rstrip()}\n```")
        for number in plt.get_fignums():
            figures += 1
            image = f"figures/{script.stem}_{figures}.png"
            plt.figure(number).savefig(folder / image, dpi=80, bbox_inches="tight")
            blocks.append(f"![Figure {figures}]({image})")
        plt.close("all")
    blocks.append(f"This page is the output of [`{script.name}`]({script.name}).")
    (folder / f"{script.stem}.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for vignette in map(Path, sys.argv[1:] or VIGNETTES):
        render(vignette, FOLDER)
