"""Brings the fields of an older file up to today's format."""

from collections.abc import Iterator
from typing import Any


def fits_within(saved: Any) -> Iterator[dict[str, Any]]:
    """The fields of each fit in a result of any kind."""
    if isinstance(saved, dict) and "needed_to_refit" in saved:
        yield saved
    elif isinstance(saved, (dict, list)):
        for part in saved.values() if isinstance(saved, dict) else saved:
            yield from fits_within(part)


def migrate(saved: Any, version: int) -> None:
    if version < 2:  # it did not tell one number as lambda_ from a list of one
        for fit in fits_within(saved):
            if len(penalties := fit["path"]["lambda_"]) == 1:
                fit["options"]["lambda_"] = float(penalties[0])
