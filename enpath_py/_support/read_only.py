"""Results whose arrays cannot be changed by accident, as `fit.lambda_.sort()` would."""

from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")


def read_only(value: Value) -> Value:
    """A read-only view of an array, or of those in a dict. Anything else comes back as it is."""
    result: Any = value
    if type(result) is dict:
        result = {key: read_only(item) for key, item in result.items()}
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        result = value.view()
        result.setflags(write=False)
    return result


class ReadOnlyArrays:
    """A base for results. It covers every attribute, after a copy or a pickle too.

    A frozen dataclass sets its fields by another way, which `__post_init__` covers.
    """

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, read_only(value))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(read_only(state))

    def __post_init__(self) -> None:
        self.__setstate__(vars(self))
