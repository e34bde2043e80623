"""The table of cases against R's recorded answers, which needs no R."""

import numpy as np
import pytest
import scipy.sparse as sp
from cases import TABLE
from observations import mismatches, observe
from recordings import recorded

from enpath_py._core import runtime
from enpath_py._exchange.bridge.fields import our_fields

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("name", TABLE)
def test_every_kernel_set_gives_the_recording(name, monkeypatch):
    case, theirs = TABLE[name](), recorded(name)
    for kernels in runtime.KERNEL_SETS:
        monkeypatch.setattr(runtime, "kernels", kernels)
        ours = observe(case, case.fit())
        assert theirs.keys() <= ours.keys()
        assert not mismatches(case, ours, theirs), kernels


@pytest.mark.parametrize("name", [name for name in TABLE if "large" in name or "relax" in name])
def test_threads_change_no_bit(name):
    case = TABLE[name]()
    serial, *threaded = (
        {
            field: value.toarray() if sp.issparse(value) else value
            for field, value in our_fields(case.fit(n_jobs=n_jobs)).items()
        }
        for n_jobs in (1, 2, 5)
    )
    for fields in threaded:
        np.testing.assert_equal(fields, serial)


def test_a_slight_change_is_noticed():
    case = TABLE["binomial/cv"]()
    found = mismatches(case, observe(case, case.fit(alpha=1 - 1e-7)), recorded("binomial/cv"))
    assert {"beta", "lambda", "coef", "link"} <= found.keys()
