"""R's expressions, which print as R prints them."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..frames.spelling import as_character, quoted, symbol


@dataclass(frozen=True)
class Name:
    name: str

    def __str__(self) -> str:
        return symbol(self.name)


@dataclass(frozen=True)
class Constant:
    value: bool | int | float | str

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return quoted(self.value, '"')
        return as_character(self.value)


@dataclass(frozen=True)
class Prefix:
    """A unary operator, or "(" for parentheses."""

    operator: str
    operand: "Expression"

    def __str__(self) -> str:
        return f"({self.operand})" if self.operator == "(" else f"{self.operator}{self.operand}"


@dataclass(frozen=True)
class Chain:
    """Operators of one precedence, from left to right. It is flat, so that a sum can be long."""

    first: "Expression"
    steps: tuple[tuple[str, "Expression"], ...]

    def __str__(self) -> str:
        return str(self.first) + "".join(
            f"{operator}{operand}" if operator in _UNSPACED else f" {operator} {operand}"
            for operator, operand in self.steps
        )


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[tuple[str | None, "Expression"], ...]

    def __str__(self) -> str:
        written = (f"{name} = {value}" if name else str(value) for name, value in self.arguments)
        return f"{self.function}({', '.join(written)})"


Expression = Name | Constant | Prefix | Chain | Call

_UNSPACED = ("/", "^", ":", "%%", "%/%")


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and all its parts."""
    yield expression
    match expression:
        case Prefix(_, operand):
            yield from walk(operand)
        case Chain(first, steps):
            for operand in (first, *(operand for _, operand in steps)):
                yield from walk(operand)
        case Call(_, arguments):
            for _, argument in arguments:
                yield from walk(argument)


def names_in(expression: Expression) -> Iterator[str]:
    """R's ``all.vars``."""
    return (part.name for part in walk(expression) if isinstance(part, Name))
