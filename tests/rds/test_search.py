"""Finding the fits in an R object, and choosing one by name."""

from pathlib import Path

import pytest

from enpath_py._exchange.r_files.files import read_file
from enpath_py._exchange.r_objects.choosing import models_in, open_model
from enpath_py._exchange.r_objects.tree import Node, node

CV = read_file(Path(__file__).with_name("fixtures") / "cv.rds")
FIT = CV["glmnet.fit"]


def numbered(number):
    return node({**dict(FIT.items()), "npasses": number}, {"class": FIT.classes})


def environment(**variables):
    held = node(variables)
    return Node("environment", held.value, held.attributes)


def opened(content, name=None):
    return open_model(node(content), name, {}, "it")


def test_each_name_opens_its_own_fit():
    twins = node((numbered(4), numbered(5), numbered(6)), {"names": ["a", "a", ""]})
    content = node(
        {
            "top": numbered(0),
            "m": {"fit": numbered(1), "x$y `z`": numbered(2)},
            "loop": (None, (numbered(3),)),
            "twins": twins,
            "m$fit": numbered(7),
            "e": environment(f=numbered(8)),
            "s4": Node("other", None, {"slot": numbered(9)}),
            "marked": node([1.0], {"fit": numbered(10), ".Environment": environment(f=FIT)}),
        }
    )
    names = [place.name for place in models_in(content)]
    assert names == [
        *("top", "m$fit", r"m$`x$y \`z\``", "loop[[2]][[1]]", "twins$a", "twins[[2]]"),
        *("twins[[3]]", "`m$fit`", "e$f", "s4@slot", "marked@fit"),
    ]
    assert [opened(content, name).npasses for name in names] == list(range(11))
    assert opened(content, "loop").npasses == opened(content, "[[3]][[2]]").npasses == 3


@pytest.mark.parametrize(
    "content",
    [
        (FIT,),
        {"m": {"fit": FIT}},
        environment(fit=FIT),
        node({"c": (FIT,)}, {"class": "data.frame"}),
    ],
)
def test_the_only_fit_needs_no_name(content):
    assert opened(content).nobs == 50


def test_the_whole_object_and_the_parts_of_a_model():
    assert [place.name for place in models_in(CV)] == [""]
    assert opened(CV, "").lambda_min == opened(CV).lambda_min
    assert opened({"my cv": CV}, "my cv").lambda_min == opened(CV).lambda_min
    assert opened({"cv": CV}, "cv$glmnet.fit").nobs == 50


def test_a_cycle_and_a_deep_list():
    loop = environment(me=None, fit=FIT)
    loop.value[0] = deep = loop
    for _ in range(5000):
        deep = node((deep,))
    [place] = models_in(deep)
    assert place.name == "[[1]]" * 5000 + "$fit"
    assert opened(deep, place.name).nobs == 50


def test_one_fit_at_the_top_opens_beside_others():
    with pytest.warns(UserWarning, match=r"'fit' was opened.*'all\[\[1\]\]'"):
        assert opened({"all": (numbered(1),), "fit": numbered(2)}).npasses == 2


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ((FIT, FIT), None, r"several fits; pass name= as one of \['\[\[1\]\]', '\[\[2\]\]'\]"),
        ((FIT,) * 25, None, "and the 5 others that list_rds shows"),
        ((FIT, FIT), "[[0]]", r"there is no '\[\[0\]\]'"),
        ({"m": (FIT, FIT), "n": FIT}, "m", r"'m' is an R list; .*\['m\[\[1\]\]', 'm\[\[2\]\]'\]"),
        (node({"f": FIT}, {"class": "learner"}), None, "class 'learner'.*pass name='f'"),
    ],
)
def test_a_choice_that_is_not_plain(content, name, message):
    with pytest.raises(ValueError, match=message):
        opened(content, name)


def test_a_number_is_not_a_name():
    with pytest.raises(TypeError, match="name must be text"):
        opened((FIT, FIT), 0)


def test_a_fit_is_not_parted_from_its_preprocessing():
    final = node({**dict(FIT.items()), "lambdaOpt": 0.1}, {"class": FIT.classes})
    parts = {"method": "glmnet", "finalModel": final}
    assert opened(node(parts, {"class": "train"}), "finalModel").nobs == 50
    scaled = node({**parts, "preProcess": {"mean": 1.0}}, {"class": "train"})
    with pytest.raises(ValueError, match=r"predict wrongly from raw data; .* without name="):
        opened(scaled, "finalModel")
    with pytest.raises(ValueError, match="with name='m'"):
        opened({"m": scaled}, "m$finalModel")
    with pytest.raises(ValueError, match="several fits"):
        opened({"m": scaled, "taken": final})
    with pytest.warns(UserWarning, match="finalModel without its train object"):
        opened(final)
