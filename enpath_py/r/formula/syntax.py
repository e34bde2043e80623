"""R's expressions, read by formulaic's parser with R's tokens and operators."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from formulaic.errors import FormulaParsingError
from formulaic.parser.algos import tokens_to_ast
from formulaic.parser.types import Operator, OperatorResolver, Token

from ..frames.spelling import NAME, as_character, quoted, symbol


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
    """Binary operators, applied from left to right. It is flat, so that a sum can be long."""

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
_KEYWORDS = {"TRUE": True, "FALSE": False, "NA": float("nan"), "Inf": float("inf")}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", **{mark: mark for mark in "\\'\"`"}}

_TOKEN = re.compile(
    rf"""(?P<value>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?L? | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*')
    | (?P<name>{NAME} | `(?:\\.|[^`\\])+`)
    | (?P<operator>%(?:in|/)?% | \*\* | [<>=!]= | <(?!-) | [-+*/^:~,=>!&|()])
    | (?P<unknown>\S)""",
    re.VERBOSE,
)

# From the loosest to the tightest, as in R's help page Syntax.
_PRECEDENCE = [
    [","],
    ["="],
    ["~", "prefix ~"],
    ["|"],
    ["&"],
    ["prefix !"],
    ["==", "!=", "<", ">", "<=", ">="],
    ["+", "-"],
    ["*", "/"],
    ["%in%", "%%", "%/%"],
    [":"],
    ["^", "prefix +", "prefix -"],
    ["call"],
    ["prefix ("],
]


class _ROperators(OperatorResolver):  # type: ignore[misc]  # formulaic ships no types
    @property
    def operators(self) -> list[Operator]:
        return [
            Operator(
                name,
                arity=1 if name.startswith("prefix") else 2,
                precedence=precedence,
                associativity="right" if name.startswith(("prefix", "^")) else "left",
                fixity="prefix" if name.startswith("prefix") else "infix",
            )
            for precedence, names in enumerate(_PRECEDENCE)
            for name in names
        ]


def parse(formula: str) -> tuple[Expression | None, Expression]:
    """The response, if there is one, and the right-hand side."""
    try:
        tree: Any = tokens_to_ast(_tokens(formula), _ROperators())
    except FormulaParsingError as error:
        reason = str(error).partition("\n")[0]
        raise ValueError(f"formula {formula!r} is not valid: {reason}") from None
    if _operator(tree) not in ("~", "prefix ~"):
        raise ValueError(f"formula must look like 'y ~ x' or '~ x', but is {formula!r}")
    *response, predictors = map(_expression, tree.args)
    return (response[0] if response else None), predictors


def names_in(expression: Expression) -> Iterator[str]:
    """R's ``all.vars``."""
    match expression:
        case Name(name):
            yield name
        case Prefix(_, operand):
            yield from names_in(operand)
        case Chain(first, steps):
            for operand in (first, *(operand for _, operand in steps)):
                yield from names_in(operand)
        case Call(_, arguments):
            for _, argument in arguments:
                yield from names_in(argument)


def _tokens(formula: str) -> Iterator[Token]:
    previous = "operator"
    for match in _TOKEN.finditer(formula):
        text, kind = "^" if match[0] == "**" else match[0], str(match.lastgroup)
        after_operand = previous != "operator"
        if text == "(" and previous in ("name", "operator"):
            tokens = [("call" if after_operand else "prefix (", kind), (text, "context")]
        elif text == ")" and after_operand:
            tokens, kind = [(text, "context")], "context"
        elif text in ("+", "-", "~", "!") and not after_operand:
            tokens = [(f"prefix {text}", kind)]
        elif kind == "unknown" or text in "()!" or after_operand != (kind == "operator"):
            raise ValueError(
                f"formula {formula!r} has an unexpected {text!r} at position {match.start()}. "
                "Name columns of data directly, in backticks if they hold spaces or symbols"
            )
        else:
            tokens = [(text, kind)]
        for token, token_kind in tokens:
            yield Token(token, kind=token_kind, source=formula, source_start=match.start())
        previous = kind


def _operator(node: Any) -> str | None:
    return None if isinstance(node, Token | None) else str(node.operator.symbol)


def _expression(node: Any) -> Expression:
    operator = _operator(node)
    if operator is None:
        return _leaf(node)
    if operator == "call":
        return Call(node.args[0].token, tuple(_arguments(node.args[1])))
    if operator in (",", "=", "~", "prefix ~"):
        raise ValueError(f"formula has a misplaced {operator[-1]!r}")
    if operator.startswith("prefix"):
        return Prefix(operator[-1], _expression(node.args[0]))
    steps = []
    while (operator := _operator(node)) not in (None, "call") and len(node.args) == 2:
        node, operand = node.args
        steps.append((str(operator), _expression(operand)))
    return Chain(_expression(node), tuple(reversed(steps)))


def _arguments(node: Any) -> Iterator[tuple[str | None, Expression]]:
    later = []
    while _operator(node) == ",":
        node, last = node.args
        later.append(last)
    for argument in (node, *reversed(later)):
        if _operator(argument) == "=" and _operator(argument.args[0]) is None:
            yield argument.args[0].token, _expression(argument.args[1])
        else:
            yield None, _expression(argument)


def _leaf(token: Token) -> Expression:
    text = token.token
    if text[0] in "`'\"":
        inside = re.sub(r"\\(.)", _unescape, text[1:-1])
        return Name(inside) if text[0] == "`" else Constant(inside)
    if token.kind is Token.Kind.NAME:
        return Constant(_KEYWORDS[text]) if text in _KEYWORDS else Name(text)
    number = float(text.removesuffix("L"))
    return Constant(int(number) if text.endswith("L") and number.is_integer() else number)


def _unescape(match: re.Match[str]) -> str:
    if match[1] not in _ESCAPES:
        raise ValueError(f"formula has the escape {match[0]}: write the character itself")
    return _ESCAPES[match[1]]
