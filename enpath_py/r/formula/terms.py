"""R's ``terms``: the variables of a formula, its terms, and which factors lose a level."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from .parser import parse
from .syntax import Call, Chain, Constant, Expression, Name, Prefix, names_in

Term = frozenset[int]  # positions in the list of variables
_Terms = dict[Term, None]  # an ordered set

_MOST_PRODUCTS = 5_000_000


class Terms:
    """A formula, expanded. The variables come in order of first mention, the response first."""

    def __init__(self, formula: str, columns: Sequence[str]) -> None:
        self.response, predictors = parse(formula)
        self.variables: list[Expression] = []
        self.intercept = True
        self._positions: dict[Expression, int] = {}

        explained = set() if self.response is None else set(names_in(self.response))
        self._dot = [Name(column) for column in columns if column not in explained]
        response_term = None if self.response is None else self._term(self.response)
        expanded = self._expand(predictors, adding=True)

        self.predictors = self.variables[self.response is not None :]
        self.offsets = [
            position
            for position, variable in enumerate(self.variables)
            if isinstance(variable, Call) and variable.function == "offset"
        ]
        self._with_response = sorted((t for t in expanded if t.isdisjoint(self.offsets)), key=len)
        self.terms = [term for term in self._with_response if term != response_term]

    def find(self, text: str) -> int | None:
        """The position of the variable that R names so. A column's name needs no backticks."""
        if Name(text) in self._positions:
            return self._positions[Name(text)]
        try:
            return self._positions.get(parse("~" + text)[1])
        except ValueError:
            return None

    def codings(self, factors: Collection[int]) -> Iterator[list[tuple[int, bool]]]:
        """For each term, its variables and whether each is coded by contrasts.

        A factor is, when the rest of its term lies within an earlier term. Without an intercept,
        the first factor keeps all its levels in any case.
        """
        earlier: defaultdict[int, list[Term]] = defaultdict(list)
        spans_intercept = self.intercept
        for term in self._with_response:
            coding = []
            for variable in sorted(term):
                rest = term - {variable}
                candidates = min((earlier[other] for other in rest), key=len, default=[rest])
                contrasts = variable in factors and any(rest <= other for other in candidates)
                coding.append((variable, contrasts))
            for variable in term:
                earlier[variable].append(term)
            if self.response is not None and term == {0}:
                continue
            for place, (variable, _) in enumerate(coding):
                if variable in factors and not spans_intercept:
                    coding[place], spans_intercept = (variable, False), True
            yield coding

    def _term(self, variable: Expression) -> Term:
        position = self._positions.setdefault(variable, len(self.variables))
        if position == len(self.variables):
            self.variables.append(variable)
        return frozenset([position])

    def _expand(self, expression: Expression, adding: bool) -> _Terms:
        match expression:
            case Constant(value) if value in (0, 1):
                self.intercept = bool(value) == adding
                return {}
            case Constant():
                raise ValueError(f"formula has the term {expression}: arithmetic goes inside I()")
            case Name("."):
                return dict.fromkeys(map(self._term, self._dot))
            case Prefix("(" | "+", operand):
                return self._expand(operand, adding)
            case Prefix("-", operand):
                self._expand(operand, not adding)
                return {}
            case Chain(first, steps) if all(step[0] in _FORMULA_OPERATORS for step in steps):
                terms = self._expand(first, adding)
                for operator, operand in steps:
                    terms = self._apply(terms, operator, operand, adding)
                return terms
        return {self._term(expression): None}

    def _apply(self, left: _Terms, operator: str, operand: Expression, adding: bool) -> _Terms:
        if operator == "^":
            return _power(left, operand)
        right = self._expand(operand, adding != (operator == "-"))
        if operator == "+":
            left.update(right)
        elif operator == "-":
            for term in right:
                left.pop(term, None)
        elif operator == ":":
            return _products(left, right)
        elif operator == "%in%":
            return _products(left, [frozenset().union(*right)])
        elif not left:
            raise ValueError(f"formula has no variable on the left of {operator!r}")
        elif operator == "*":
            return left | right | _products(left, right)
        else:
            return left | _products([frozenset().union(*left)], right)
        return left


_FORMULA_OPERATORS = ("+", "-", ":", "*", "/", "^", "%in%")


def _products(left: Collection[Term], right: Collection[Term]) -> _Terms:
    if len(left) * len(right) > _MOST_PRODUCTS:
        raise ValueError(
            f"formula crosses {len(left):,} terms with {len(right):,}, which is more than "
            f"{_MOST_PRODUCTS:,} pairs: use fewer variables or a lower power"
        )
    return dict.fromkeys(first | second for first in left for second in right)


def _power(base: _Terms, exponent: Expression) -> _Terms:
    power = exponent.value if isinstance(exponent, Constant) else None
    if not isinstance(power, int | float) or not 2 <= power < 2**31:
        raise ValueError(
            f"formula has the power {exponent}: it must be 2 or more, and arithmetic goes in I()"
        )
    terms = base
    for _ in range(int(power) - 1):
        terms, before = _products(base, terms), terms
        if list(terms) == list(before):
            break
    return terms
