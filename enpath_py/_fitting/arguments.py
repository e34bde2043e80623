"""The one table of the arguments of `glmnet` and `cv_glmnet`.

Each entry is also a typed keyword. Checking, saving, and reading or making R's calls all follow
from it, so a new argument needs only an entry here, its place in the signatures, and its use.
"""

import math
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, cast, get_type_hints

from .._support import keywords, scalars
from ..r.stream import SampleKind
from .versions import release_name

MOST_LAMBDAS = 100_000

Check = Callable[[Any, str], Any]
Scope = Literal[
    "family",
    "rows",  # an entry for each row, so a fit does not keep it
    "columns",  # an entry for each column, which a refit may be given again
    "sequence",  # chooses the penalties, which a fit shows anyway
    "model",  # one value that changes the fit
    "relaxation",
    "limit",  # a setting of `control` that can also be given by itself
    "control",
    "folds",
    "scoring",
    "run",  # changes no result
]


class Argument(NamedTuple):
    default: Any
    scope: Scope
    check: Check | None = None  # None if it is checked against the data
    r_name: str | None = ""  # by default ours with dots; None if R has no such argument


def _one_of(*options: str) -> Check:
    return partial(scalars.choice, options=options)


def _bound(value: Any, name: str, low: int = 1, most: int = 2**31 - 1) -> int:
    """A count that only ever bounds something, so any larger value means the same."""
    endless = isinstance(value, float) and value == math.inf
    return most if endless else min(scalars.count(value, name, low), most)


def _ratio(value: Any, name: str) -> float:
    if (ratio := scalars.number(value, name, 0, 1)) == 1:
        raise ValueError(f"{name} must be less than 1")
    return ratio


_flag, _size = scalars.flag, partial(_bound, low=0)
_share, _positive = partial(scalars.number, high=1), partial(scalars.number, strict=True)
_MEASURES = ("default", "mse", "deviance", "class", "auc", "mae", "C")
GAMMAS = (0, 0.25, 0.5, 0.75, 1)

# The settings of R's glmnet.control.
CONTROL = {
    "thresh": Argument(1e-7, "control", _positive),
    "maxit": Argument(100_000, "control", partial(_bound, most=2**62)),
    "dfmax": Argument(None, "control", _size),
    "pmax": Argument(None, "control", _size),
    "fdev": Argument(1e-5, "control", scalars.number),
    "devmax": Argument(0.999, "control", scalars.number),
    "mnlam": Argument(5, "control", _bound),
    "eps": Argument(1e-6, "control", _share),
    "big": Argument(9.9e35, "control", _positive),
    "pmin": Argument(1e-9, "control", partial(scalars.number, high=0.5)),
    "exmx": Argument(250.0, "control", _positive),
    "prec": Argument(1e-10, "control", scalars.number),
    "mxit": Argument(100, "control", _bound),
    "epsnr": Argument(1e-6, "control", _positive),
    "mxitnr": Argument(25, "control", _bound),
}


class DataKeywords(TypedDict, total=False):
    """What a refit can be given again."""

    weights: Annotated[Any, Argument(None, "rows")]
    offset: Annotated[Any, Argument(None, "rows")]
    strata: Annotated[Any, Argument(None, "rows", r_name=None)]
    penalty_factor: Annotated[Any, Argument(None, "columns")]
    lower_limits: Annotated[Any, Argument(-math.inf, "columns")]
    upper_limits: Annotated[Any, Argument(math.inf, "columns")]
    exclude: Annotated[Any, Argument(None, "columns")]


class ModelKeywords(DataKeywords, total=False):
    """Those of a fit with a penalty or without."""

    alpha: Annotated[float, Argument(1.0, "model", _share)]
    nlambda: Annotated[int, Argument(100, "sequence", partial(scalars.count, high=MOST_LAMBDAS))]
    lambda_min_ratio: Annotated[float | None, Argument(None, "sequence", _ratio)]
    standardize: Annotated[bool, Argument(True, "model", _flag)]
    intercept: Annotated[bool, Argument(True, "model", _flag)]
    type_gaussian: Annotated[str | None, Argument(None, "model", _one_of("covariance", "naive"))]
    type_logistic: Annotated[str, Argument("Newton", "model", _one_of("Newton", "modified.Newton"))]
    type_multinomial: Annotated[
        str, Argument("ungrouped", "model", _one_of("ungrouped", "grouped"))
    ]
    standardize_response: Annotated[bool, Argument(False, "model", _flag)]
    cox_ties: Annotated[str, Argument("breslow", "model", _one_of("breslow", "efron"))]
    reference: Annotated[str | None, Argument(None, "model", release_name, r_name=None)]
    thresh: Annotated[float | None, Argument(None, "limit", CONTROL["thresh"].check)]
    maxit: Annotated[int | None, Argument(None, "limit", CONTROL["maxit"].check)]
    dfmax: Annotated[int | None, Argument(None, "limit", _size)]
    pmax: Annotated[int | None, Argument(None, "limit", _size)]
    control: Annotated[Mapping[str, Any] | None, Argument(None, "control")]
    trace_it: Annotated[int, Argument(0, "run")]
    n_jobs: Annotated[int | None, Argument(None, "run", r_name=None)]
    progress: Annotated[bool | None, Argument(None, "run", r_name=None)]


class GlmnetKeywords(ModelKeywords, total=False):
    lambda_: Annotated[Any, Argument(None, "sequence")]
    relax: Annotated[bool, Argument(False, "relaxation", _flag)]
    maxp: Annotated[int | None, Argument(None, "relaxation", partial(scalars.count, low=0))]
    path: Annotated[bool, Argument(False, "relaxation", _flag)]


class FoldKeywords(TypedDict, total=False):
    """Those that `cv_glmnet` adds."""

    nfolds: Annotated[int, Argument(10, "folds")]
    foldid: Annotated[Any, Argument(None, "folds")]
    seed: Annotated[int | None, Argument(None, "folds", r_name=None)]
    sample_kind: Annotated[SampleKind | None, Argument(None, "folds", r_name=None)]
    type_measure: Annotated[str, Argument("default", "scoring", _one_of(*_MEASURES))]
    alignment: Annotated[str, Argument("lambda", "scoring", _one_of("lambda", "fraction"))]
    grouped: Annotated[bool, Argument(True, "scoring", _flag)]
    keep: Annotated[bool, Argument(False, "scoring", _flag)]
    gamma: Annotated[Any, Argument(GAMMAS, "scoring")]
    parallel: Annotated[bool, Argument(True, "run", _flag)]


class CvKeywords(GlmnetKeywords, FoldKeywords, total=False):
    """Those of `cv_glmnet`, but for `family` and `executor`."""


class Arguments(GlmnetKeywords, total=False):
    """Every argument of `glmnet` but x and y, as `read_arguments` gives them."""

    family: Annotated[Any, Argument("gaussian", "family")]


class FoldArguments(FoldKeywords, total=False):
    """Every argument that `cv_glmnet` adds, as `read_fold_arguments` gives them."""

    executor: Annotated[Any, Argument(None, "run", r_name=None)]


def _table(typed: type) -> dict[str, Argument]:
    table = {}
    for name, hint in get_type_hints(typed, include_extras=True).items():
        [entry] = hint.__metadata__
        table[name] = entry._replace(r_name=keywords.dotted(name)) if entry.r_name == "" else entry
    return table


GLMNET, FOLDS = _table(Arguments), _table(FoldArguments)
TABLE = GLMNET | FOLDS


@cache
def in_scope(*scopes: Scope) -> tuple[str, ...]:
    return tuple(name for name, entry in TABLE.items() if entry.scope in scopes)


def _in_r(table: Mapping[str, Argument]) -> tuple[str, ...]:
    """R's own parameters. It passes those of a relaxation on, through its dots."""
    passed_on = set(in_scope("relaxation")) - {"relax"}
    return tuple(name for name, entry in table.items() if entry.r_name and name not in passed_on)


# The parameters that R matches an abbreviation against: the function's, then those of the next.
R_GLMNET: keywords.RParameters = (("x", "y", *_in_r(GLMNET)), ("maxp", "path"))
R_CV_GLMNET: keywords.RParameters = (
    ("x", "y", "weights", "offset", "lambda_", "relax", "trace_it", "control", *_in_r(FOLDS)),
    *R_GLMNET,
)


def _reader(table: Mapping[str, Argument]) -> Callable[[Mapping[str, Any]], dict[str, Any]]:
    checks = [(name, each.check, each.default) for name, each in table.items() if each.check]
    defaults = [(name, each.default) for name, each in table.items()]

    def read(values: Mapping[str, Any]) -> dict[str, Any]:
        result = {name: values.get(name, default) for name, default in defaults}
        for name, check, default in checks:
            if result[name] is not default:
                result[name] = check(result[name], name)
        return result

    return read


_read_glmnet, _read_folds = _reader(GLMNET), _reader(FOLDS)


def read_arguments(values: Mapping[str, Any]) -> Arguments:
    """Those of `glmnet` among `values`, checked, with defaults for the rest."""
    return cast(Arguments, _read_glmnet(values))


def read_fold_arguments(values: Mapping[str, Any]) -> FoldArguments:
    """Those that `cv_glmnet` adds among `values`, checked, with defaults for the rest."""
    return cast(FoldArguments, _read_folds(values))


def reject_unknown(given: Collection[str], where: str, *own: str, cv: bool = False) -> None:
    """For a function that passes keywords on to `glmnet` or `cv_glmnet`, and has `own` too."""
    known = TABLE if cv else GLMNET
    if not known.keys() >= set(given):
        keywords.reject_unknown(given, [*known, *own], where, R_CV_GLMNET if cv else R_GLMNET)
