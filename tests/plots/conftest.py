import numpy as np
import pytest


@pytest.fixture(autouse=True)
def pyplot():
    module = pytest.importorskip("matplotlib.pyplot")
    module.switch_backend("agg")
    yield module
    module.close("all")


@pytest.fixture(scope="session")
def data():
    """x, and a y for each family."""
    rng = np.random.default_rng(3)
    x = rng.normal(size=(120, 8))
    y = 2 * x[:, 0] - x[:, 1] + 0.5 * x[:, 2] + rng.normal(size=120)
    classes = np.array(list("abc"))[np.argmax(x[:, :3] + rng.normal(size=(120, 3)), axis=1)]
    both = np.column_stack([y, x[:, 3] + rng.normal(size=120)])
    return x, {"gaussian": y, "binomial": 1 * (y > 0), "multinomial": classes, "mgaussian": both}
