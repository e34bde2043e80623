"""x of a narrow type gives what its float64 copy gives, and is not widened."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import enpath_py as ep
from enpath_py._core import runtime
from enpath_py._inputs.matrix import read_matrix
from enpath_py._inputs.narrow import ColumnRuns

DTYPES = ["bool", "int8", "uint8", "int16", "int32", "float32", "uint16", "float16"]
LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda x: np.repeat(x[::-1], 2, axis=1)[::-1, ::2],
}
# Small enough to be cached as float64; tall; wide, and so only bounded.
SHAPES = [(61, 7), (9001, 29), (203, 1301)]
SHORT = {"nlambda": 12, "lambda_min_ratio": 0.2}


def draw(dtype, shape, seed=0):
    rng, kind = np.random.default_rng(seed), np.dtype(dtype).kind
    if kind == "b":
        x = rng.random(shape) < 0.3
    elif kind == "f":
        x = (100 + rng.normal(size=shape)).astype(dtype)
    else:
        x = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    first = x[:, :3].astype(float)
    return x, (first - first.mean(0)) / first.std(0) @ [1, -1, 0.5] + rng.normal(size=len(x))


def assert_alike(x, y, family="gaussian", **options):
    wide = np.asarray(x, dtype=float)
    ours, wanted = (
        ep.cv_glmnet(each, y, family, nfolds=3, seed=1, **SHORT, **options) for each in (x, wide)
    )
    assert ours.glmnet_fit.npasses == wanted.glmnet_fit.npasses
    assert ours.index_min == wanted.index_min
    np.testing.assert_allclose(ours.cvm, wanted.cvm, rtol=1e-10)
    link = wanted.glmnet_fit.predict(wide)
    np.testing.assert_allclose(ours.glmnet_fit.predict(x), link, atol=1e-10 * np.abs(link).max())


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_and_layout(dtype, layout, shape):
    x, y = draw(dtype, shape)
    x = LAYOUTS[layout](x)
    assert_alike(x, y)
    assert_alike(x, y > 0, "binomial")


@pytest.mark.parametrize("kernels", runtime.KERNEL_SETS)
@pytest.mark.parametrize("dtype", DTYPES[1:6])
def test_every_kernel_set(dtype, kernels, monkeypatch):
    monkeypatch.setattr(runtime, "kernels", kernels)
    for shape in SHAPES[1:]:
        x, y = draw(dtype, shape)
        assert_alike(x, y > 0, "binomial")


@pytest.mark.parametrize("shape", SHAPES[1:], ids=str)
def test_every_family(shape):
    x, y = draw("int8", shape)
    weights = np.arange(len(y)) % 3
    assert_alike(x, np.round(np.exp(y / 3)), "poisson", weights=weights)
    assert_alike(x, np.digitize(y, [-1, 1]), "multinomial")
    assert_alike(x, np.digitize(y, [-1, 1]), "multinomial", type_multinomial="grouped")
    assert_alike(x, np.c_[y, y[::-1]], "mgaussian")
    assert_alike(x, np.c_[np.exp(-y), weights > 0], "cox")
    assert_alike(x, y > 0, ep.families.binomial("probit"), penalty_factor={"V2": 0})


def mixed_frame(rows, width):
    kinds = ["int8", "float64", "bool", "bool", "float32", "int64", "uint8", "int16"]
    parts = [
        draw(kind.replace("int64", "int16"), (rows, width // 8), at)
        for at, kind in enumerate(kinds)
    ]
    frames = (pd.DataFrame(x.astype(kind)) for (x, _), kind in zip(parts, kinds, strict=True))
    return pd.concat(frames, axis=1, ignore_index=True).add_prefix("c"), sum(y for _, y in parts)


@pytest.mark.parametrize("shape", [(20_003, 56), (300, 3600)], ids=str)
def test_a_frame_of_mixed_types_is_not_widened(shape):
    frame, y = mixed_frame(*shape)
    assert isinstance(read_matrix(frame).stored, ColumnRuns)
    assert_alike(frame, y)
    assert_alike(frame, y > 0, "binomial")
    assert_alike(frame, y > 0, ep.families.binomial(), penalty_factor=np.arange(shape[1]) != 9)
    frame.iloc[5, shape[1] // 2] = np.nan
    with pytest.raises(ValueError, match=f"row 5, column 'c{shape[1] // 2}'"):
        ep.glmnet(frame, y)


@pytest.mark.parametrize("order", "CF")
def test_a_memory_map_is_read_where_it_lies(order, tmp_path):
    x, y = draw("int8", (1000, 4096))
    np.save(tmp_path / "x.npy", np.asarray(x, order=order))
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    ep.glmnet(x[:50], y[:50]).predict(x[:2])  # imports allocate too
    tracemalloc.start()
    ep.cv_glmnet(mapped, y > 0, "binomial", nfolds=3, **SHORT).predict(mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2
    assert_alike(mapped, y > 0, "binomial")


def test_a_float32_that_is_not_finite_is_named():
    x, y = draw("float32", (40, 5))
    x[7, 3] = np.inf
    with pytest.raises(ValueError, match="infinite value at row 7, column 3"):
        ep.glmnet(x, y)
