"""The file: how it is written, and what happens when it is not what it should be."""

import io
import json
import os
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest
from result_examples import assert_same, example

import enpath_py as ep

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def path(tmp_path):
    example("cv_relaxed").save(tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, change):
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    header = json.loads(arrays.pop("header").tobytes())
    change(header, arrays)
    with path.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(json.dumps(header).encode(), "u1"), **arrays)


def test_numpy_alone_reads_it_and_may_compress_it(path):
    def check(header, arrays):
        assert [header[key] for key in ("format", "version", "kind")] == [
            "enpath_py",
            2,
            "cv_glmnet",
        ]
        assert_same(arrays[header["result"]["cvm"]["array"]], example("cv_relaxed").cvm)

    rewrite(path, check)
    assert_same(ep.load(path), example("cv_relaxed"))


@pytest.mark.parametrize("failure", [OSError("disk full"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(path, monkeypatch, failure):
    def fail(file, **arrays):
        file.write(b"PK half")
        raise failure

    before = path.read_bytes()
    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(type(failure)):
        example("gaussian").save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@posix_only
def test_permissions_and_links_are_as_for_any_written_file(path):
    plain, link = path.with_name("plain"), path.with_name("link")
    plain.touch()
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path)
    example("gaussian").save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640
    assert_same(ep.load(path), example("gaussian"))


def test_places_that_cannot_be_used(tmp_path):
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        example("gaussian").save(tmp_path / "absent" / "fit.npz")
    with pytest.raises(ValueError, match="is a folder"):
        example("gaussian").save(tmp_path)
    with pytest.raises(FileNotFoundError):
        ep.load(tmp_path / "absent.npz")


def test_foreign_files(path):
    others = [b"", b"x,y\n1,2\n", pickle.dumps(example("gaussian"))]
    for arrays in ({"a": [1]}, {"header": [1, 2]}, {"header": np.frombuffer(b"{}", "u1")}):
        np.savez(file := io.BytesIO(), **arrays)
        others.append(file.getvalue())
    for content in others:
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a file that enpath_py saved"):
            ep.load(path)


@pytest.mark.parametrize("news", [{"version": 3, "result": {"array": "gone"}}, {"kind": "forest"}])
def test_newer_files(path, news):
    rewrite(path, lambda header, arrays: header.update(news))
    with pytest.raises(ValueError, match="upgrade enpath_py"):
        ep.load(path)


def test_cut_or_changed_bytes_never_give_another_result(path):
    data, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for at in rng.integers(len(data), size=150).tolist():
        for content in (data[:at], data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]):
            path.write_bytes(content)
            try:
                loaded = ep.load(path)
            except ValueError as error:
                refused += "damaged" in str(error)
            else:
                assert_same(loaded, example("cv_relaxed"))
    assert refused > 250


_PATH = "result.glmnet_fit.path."
_WIDE = [60, 2_000_000_000]


def _fit(header):
    return header["result"]["glmnet_fit"]


def _wide_with_a_limit(header, arrays):
    _fit(header).update(shape=_WIDE, feature_names=None)
    _fit(header)["options"]["lower_limits"] = -1


@pytest.mark.parametrize(
    "change",
    [
        lambda header, arrays: arrays.pop(_PATH + "a0"),
        lambda header, arrays: arrays.update({_PATH + "a0": np.array([{}], dtype=object)}),
        lambda header, arrays: arrays.update({_PATH + "beta": np.zeros((1, 8, 9))}),
        lambda header, arrays: arrays.update({_PATH + "lambda_": np.arange(8.0)}),
        lambda header, arrays: arrays["result.glmnet_fit.columns"].put(-1, 4),
        lambda header, arrays: arrays["result.glmnet_fit.relaxed.points"].put(0, -1),
        lambda header, arrays: header["result"].update(index_min=99),
        lambda header, arrays: header["result"].update(cvsd=header["result"]["cvm"]),
        lambda header, arrays: header["result"]["relaxed"].update(gamma_min=0.9),
        lambda header, arrays: header.update(version="1"),
        lambda header, arrays: _fit(header).update(family="multinomial"),
        lambda header, arrays: _fit(header).update(shape=_WIDE),
        _wide_with_a_limit,
    ],
)
def test_parts_that_do_not_fit_together(path, change):
    rewrite(path, change)
    with pytest.raises(ValueError, match="is damaged"):
        ep.load(path)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2])
def test_a_small_file_cannot_ask_for_much_memory(path, method):
    member = io.BytesIO()
    stored = method == zipfile.ZIP_STORED
    shape = (2**30 if stored else 2**20,)
    np.lib.format.write_array_header_1_0(
        member, {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    rewrite(path, lambda header, arrays: arrays.pop("result.cvm"))
    with zipfile.ZipFile(path, "a") as file:
        file.writestr("result.cvm.npy", member.getvalue() + bytes(8 if stored else 2**23), method)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="is damaged"):
            ep.load(path)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
