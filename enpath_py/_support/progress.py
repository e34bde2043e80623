"""A progress bar that appears only once work has proved to be long."""

import sys
import threading
import time
from typing import Any

_PATIENCE = 1.0  # seconds


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """`wanted` is True for always, False for never, or None for a terminal or notebook."""

    __slots__ = ("_bar", "_done", "_lock", "_started", "_total", "_unit", "_wanted")

    def __init__(self, wanted: bool | None) -> None:
        self._wanted = wanted
        self._bar: Any = None
        self._unit: str | None = None

    def expect(self, total: int, unit: str) -> None:
        """Say what is counted. The first to say so, which is the outermost loop, decides."""
        if self._wanted is not False and self._unit is None:
            self._total, self._unit, self._done = total, unit, 0
            self._started = time.monotonic()
            self._lock = threading.Lock()
            if self._wanted:
                self._show(0)

    def advance(self) -> None:
        """One more task is done."""
        if self._unit not in (None, "lambda"):
            self._show(1)

    def reach_point(self, points: int) -> None:
        """A path has come this far."""
        if self._unit is not None:
            self._show(max(0, points - self._done) if self._unit == "lambda" else 0)

    def _show(self, newly_done: int) -> None:
        with self._lock:
            self._done += newly_done
            if self._bar is not None:
                self._bar.update(newly_done)
            elif self._wanted or (
                time.monotonic() - self._started > _PATIENCE and _someone_is_watching()
            ):
                from tqdm.auto import tqdm

                self._bar = tqdm(
                    total=self._total, initial=self._done, unit=self._unit or "", leave=False
                )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
