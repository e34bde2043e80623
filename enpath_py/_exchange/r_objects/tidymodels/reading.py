"""A TidyFit, from what parsnip or workflows saved."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ....fit import GlmnetFit
from ....r.formula.encoding import Encoding
from ....r.frames.values import Value
from ..reading import as_before_text, read_result
from ..terms import stored_terms
from ..tree import NULL, Node, node
from .columns import Columns, ColumnType, Stage, as_frame, with_levels
from .model import Preprocessing, TidyFit
from .steps import columns_in, read_steps

_MODELS = ("linear_reg", "logistic_reg", "multinom_reg", "poisson_reg")
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, StopIteration)


def read_tidy(item: Node, stated: Mapping[str, Any], where: str) -> TidyFit:
    workflow, model = (item, item["fit"]["fit"]) if "workflow" in item.classes else (NULL, item)
    fit = read_result(model["fit"], stated, where)
    if not isinstance(fit, GlmnetFit):
        raise ValueError(f"{where} wraps a cv.glmnet object, which parsnip does not make")
    try:
        preprocessing = _preprocessing(workflow, model, fit)
    except _DAMAGE as error:  # the coefficients are still of use
        preprocessing = Preprocessing({}, obstacle=str(error))
    penalty, levels = model["spec"]["args"]["penalty"].scalar(), model["lvl"].texts()
    # With a family object glmnet keeps no classes.
    classes = as_before_text(model["fit"]["classnames"].texts() or levels) if levels else None
    return TidyFit(fit, penalty, None if classes is None else classes.tolist(), preprocessing)


def _preprocessing(workflow: Node, model: Node, fit: GlmnetFit) -> Preprocessing:
    if not set(_MODELS).intersection(model["spec"].classes):
        raise ValueError(f"it is a {model['spec'].classes[0]}, and not one of {', '.join(_MODELS)}")
    if workflow["post"]["actions"].items():
        raise ValueError("its workflow has a postprocessor, which only R can apply")
    types: dict[str, ColumnType] = {}
    stages: list[Stage] = []
    if workflow is not NULL:
        blueprint = workflow["pre"]["mold"]["blueprint"]
        types = _types(blueprint)
        stages = _blueprint(blueprint, types)
    preproc = model["preproc"]
    if preproc["terms"] is not NULL:
        encoding = Encoding.stored(**stored_terms(preproc["terms"], preproc["xlevels"], NULL))
        stages.append(partial(_encoded, encoding, []))
        types = types or dict.fromkeys(encoding.inputs, ColumnType())
    return Preprocessing(types or dict.fromkeys(fit.feature_names, ColumnType("double")), stages)


def _types(blueprint: Node) -> dict[str, ColumnType]:
    """Of the predictors, and of columns with other roles that a step uses."""
    used = columns_in(blueprint["recipe"])
    others = (pair for _, role in blueprint["extra_role_ptypes"].items() for pair in role.items())
    pairs = [*blueprint["ptypes"]["predictors"].items(), *(p for p in others if p[0] in used)]
    return {name: ColumnType.of(prototype) for name, prototype in pairs}


def _blueprint(blueprint: Node, types: Mapping[str, ColumnType]) -> list[Stage]:
    """What hardhat does for a workflow, once the columns have their types."""
    classes = blueprint.classes
    if "default_recipe_blueprint" in classes:
        recipe = blueprint["recipe"]
        # Last of all, a recipe makes factors of its text.
        levels = {
            name: tuple(each["values"].texts())
            for name, each in recipe["levels"].items()
            if each["values"].texts() != [None]
        }
        return [*read_steps(recipe), partial(_as_factors, levels)]
    if "default_formula_blueprint" in classes:
        return _formula(blueprint, types)
    if "default_xy_blueprint" in classes:
        return []
    raise ValueError(f"its workflow has a blueprint of class {classes}, which only R can apply")


def _formula(blueprint: Node, types: Mapping[str, ColumnType]) -> list[Stage]:
    terms = blueprint["terms"]["predictors"]
    if not terms.attribute("term.labels").tolist():  # its factors are left for a second formula
        return []
    of_text = {name: tuple(levels.texts()) for name, levels in blueprint["levels"].items()}
    known = of_text | {name: kind.levels for name, kind in types.items() if kind.levels}
    classes = terms.attribute("dataClasses")
    kinds = dict(zip(classes.names, classes.tolist(), strict=True))
    factors = [name for name, kind in kinds.items() if kind in ("factor", "ordered", "character")]
    levels = {name: list(known.get(name, ("1", "2"))) for name in factors}
    in_full = blueprint["indicators"].scalar() == "one_hot"
    one_hot = [name for name in factors if in_full and kinds[name] != "ordered"]
    stored = stored_terms(terms, node(levels), node(dict.fromkeys(one_hot, "one_hot")))
    unknown = [name for name in factors if name not in known]
    return [partial(_as_factors, of_text), partial(_encoded, Encoding.stored(**stored), unknown)]


def _as_factors(levels: Mapping[str, tuple[str, ...]], columns: Columns) -> None:
    for name in levels.keys() & columns.keys():
        if columns[name].kind == "text":
            columns[name] = with_levels(name, columns[name], levels[name])


def _encoded(encoding: Encoding, unknown: list[str], columns: Columns) -> None:
    """hardhat keeps no levels of a factor made in the formula. R takes those of the new data."""
    frame = as_frame(columns)
    if unknown:
        state = encoding.state()
        found = Encoding.train("~" + "+".join(unknown), frame, keep_missing=True).encoding.state()
        encoding = Encoding.stored(**{**state, "levels": state["levels"] | found["levels"]})
    matrix = encoding.transform(frame, keep_missing=True)
    values = (Value("double", column) for column in matrix.to_numpy().T)
    columns.update(zip(matrix.columns, values, strict=True))
