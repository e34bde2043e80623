"""The text of a formula, read by precedence climbing. Only nesting recurses, not length."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..frames.spelling import NAME
from .syntax import Call, Chain, Constant, Expression, Name, Prefix

_KEYWORDS = {"TRUE": True, "FALSE": False, "NA": float("nan"), "Inf": float("inf")}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", **{mark: mark for mark in "\\'\"`"}}
_DEEPEST = 50  # well within Python's stack, for every later pass over the expression
_CONTEXT = 40  # characters that an error shows on each side

_TOKEN = re.compile(
    rf"""(?P<value>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?L? | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*')
    | (?P<name>{NAME} | `(?:\\.|[^`\\])+`)
    | (?P<symbol>%(?:in|/)?% | \*\* | [<>=!]= | <- | \S)""",
    re.VERBOSE,
)

# A higher number binds tighter, as in R's help page Syntax.
_PREFIX = {"!": 3, "+": 9, "-": 9}
_INFIX = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(["==", "!=", "<", ">", "<=", ">="], 4),
    **dict.fromkeys(["+", "-"], 5),
    **dict.fromkeys(["*", "/"], 6),
    **dict.fromkeys(["%in%", "%%", "%/%"], 7),
    ":": 8,
    "^": 10,
}


class _Token(NamedTuple):
    kind: str | None  # None at the end
    text: str
    position: int


def parse(formula: str) -> tuple[Expression | None, Expression]:
    """The response, if there is one, and the right-hand side."""
    if "~" not in formula:
        raise ValueError(f"formula must look like 'y ~ x' or '~ x', but is {formula!r:.80}")
    reader = _Reader(formula)
    response = None if reader.next.text == "~" else reader.expression()
    reader.expect("~")
    predictors = reader.expression()
    reader.expect("")
    return response, predictors


class _Reader:
    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._tokens = _tokens(formula)
        self._depth = 0
        self._end = _Token(None, "", len(formula))
        self.next = next(self._tokens, self._end)

    def expression(self, loosest: int = 1) -> Expression:
        """Read on while the operators bind at least this tightly."""
        self._depth += 1
        if self._depth > _DEEPEST:
            raise ValueError(
                f"formula is nested too deeply (over {_DEEPEST} levels): compute some columns first"
            )
        left = self._operand()
        while (level := _INFIX.get(self.next.text, 0)) >= loosest:
            steps = []
            while _INFIX.get(self.next.text) == level:
                operator = self._take().text
                steps.append((operator, self.expression(level if operator == "^" else level + 1)))
            left = Chain(left, tuple(steps))
        self._depth -= 1
        return left

    def expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._unexpected(self.next)

    def _take(self) -> _Token:
        token, self.next = self.next, next(self._tokens, self._end)
        return token

    def _accept(self, text: str) -> bool:
        found = self.next.text == text
        if found:
            self._take()
        return found

    def _operand(self) -> Expression:
        token = self._take()
        if token.text in _PREFIX:
            return Prefix(token.text, self.expression(_PREFIX[token.text]))
        if token.text == "(":
            inside = self.expression()
            self.expect(")")
            return Prefix("(", inside)
        if token.kind == "name" and self._accept("("):
            return Call(token.text, tuple(self._arguments()))
        if token.kind in ("name", "value"):
            return _leaf(token)
        raise self._unexpected(token)

    def _arguments(self) -> Iterator[tuple[str | None, Expression]]:
        while True:
            first, argument = self.next, self.expression()
            if isinstance(argument, Name | Constant) and self._accept("="):
                yield first.text, self.expression()
            else:
                yield None, argument
            if not self._accept(","):
                return self.expect(")")

    def _unexpected(self, token: _Token) -> ValueError:
        near = self._formula[max(token.position - _CONTEXT, 0) : token.position + _CONTEXT]
        if token.kind is None:
            return ValueError(f"formula is not valid: it stops short after {near!r}")
        where = f"{token.text!r} at position {token.position}, in {near!r}"
        if token.text in (",", "=", "~", ")"):
            return ValueError(f"formula has a misplaced {where}")
        return ValueError(
            f"formula has an unexpected {where}. "
            "Name columns of data directly, in backticks if they hold spaces or symbols"
        )


def _tokens(formula: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(formula):
        yield _Token(match.lastgroup, "^" if match[0] == "**" else match[0], match.start())


def _leaf(token: _Token) -> Expression:
    text = token.text
    if text[0] in "`'\"":
        inside = re.sub(r"\\(.)", _unescape, text[1:-1])
        return Name(inside) if text[0] == "`" else Constant(inside)
    if token.kind == "name":
        return Constant(_KEYWORDS[text]) if text in _KEYWORDS else Name(text)
    number = float(text.removesuffix("L"))
    return Constant(int(number) if text.endswith("L") and number.is_integer() else number)


def _unescape(match: re.Match[str]) -> str:
    if match[1] not in _ESCAPES:
        raise ValueError(f"formula has the escape {match[0]}: write the character itself")
    return _ESCAPES[match[1]]
