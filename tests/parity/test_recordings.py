"""The table of cases against R's recorded answers, which needs no R."""

import numpy as np
import pytest
import scipy.sparse as sp
from cases import TABLE
from observations import observe
from recordings import recorded

from enpath_py._core import runtime
from enpath_py._exchange.parity.fields import fields_of, mismatches

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def put_right(case, theirs):
    """tests/test_oddities.py has the right values."""
    if theirs["lambda"].max() > 1e30 and "reference" not in case.arguments:
        return {"lambda"}
    lacks_intercept = case.family == "mgaussian" and not case.arguments.get("intercept", True)
    return {"nulldev"} if lacks_intercept else set()


@pytest.mark.parametrize("name", TABLE)
def test_every_kernel_set_gives_the_recording(name, monkeypatch):
    case, theirs = TABLE[name](), recorded(name)
    for kernels in runtime.KERNEL_SETS:
        monkeypatch.setattr(runtime, "kernels", kernels)
        ours = observe(case, theirs.get("s")).fields
        assert theirs.keys() - {"s", "classes"} <= ours.keys()
        assert mismatches(ours, theirs, case.x).keys() == put_right(case, theirs), kernels


@pytest.mark.parametrize("name", [name for name in TABLE if "large" in name or "relax" in name])
def test_threads_change_no_bit(name):
    case = TABLE[name]()
    serial, *threaded = (
        {
            field: value.toarray() if sp.issparse(value) else value
            for field, value in fields_of(case.fit(n_jobs=n_jobs)).items()
        }
        for n_jobs in (1, 2, 5)
    )
    for fields in threaded:
        np.testing.assert_equal(fields, serial)


def test_a_slight_change_is_noticed():
    case, theirs = TABLE["binomial/cv"](), recorded("binomial/cv")
    found = mismatches(observe(case, theirs["s"], alpha=1 - 1e-7).fields, theirs, case.x)
    assert {"beta", "lambda", "coef", "link"} <= found.keys()
