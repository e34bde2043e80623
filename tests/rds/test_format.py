"""R's serialisation format: every type and form, the limits, and damage. forms.R is the source."""

import bz2
import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

import enpath_py as ep
from enpath_py._exchange.r_files import limits, streams, strings
from enpath_py._exchange.r_files.files import read_each, read_file, unserialize
from enpath_py._exchange.r_objects.choosing import models_in

FIXTURES = Path(__file__).with_name("fixtures")
FORMS = [f"{form} {version}" for version in (3, 2) for form in ("xdr", "native", "text", "hex")]
_CV = gzip.decompress((FIXTURES / "cv.rds").read_bytes())
_CV_BODY = _CV[18 + struct.unpack_from(">i", _CV, 14)[0] :]


def words(*integers):
    return struct.pack(f">{len(integers)}i", *integers)


def saved(folder, body):
    path = folder / "made.rds"
    path.write_bytes(gzip.compress(b"X\n" + words(2, 0, 0) + body, 1))
    return path


def list_of(count, items):
    return words(19, count) + items


NULL = words(254)


@pytest.mark.parametrize("form", FORMS)
def test_every_type_in_every_form(form):
    item = dict(zip(FORMS, read_each(FIXTURES / "forms.bin"), strict=True))[form]
    np.testing.assert_array_equal(
        item["doubles"].value, [0.5, np.nan, np.nan, np.inf, -np.inf, -1e-300]
    )
    np.testing.assert_array_equal(item["integers"].value, [1, np.nan, -5])
    assert item["logicals"].value.dtype == bool
    wanted = {
        "logicals": [True, False],
        "bytes": [0, 171],
        "text": ["a b", "", None, "NA", 'tab\tquote"\\\n', "größe", "é"],
        "range": [3, 4, 5, 6],
        "falling": [2, 1, 0, -1],
        "sorted": [1, 2],
        "spelt": ["0.3", "0.333333333333333", "1e+05", None],
        "spelt_whole": ["100000", "100001"],
        "without_exponents": ["100000", "0.0000001"],
    }
    assert {name: item[name].tolist() for name in wanted} == wanted
    assert item["sorted"].names == ["a", "b"]
    assert item["matrix"].array().tolist() == [[0.5, 1.5, 2.5], [1, 2, 3]]
    assert item["factor"].texts() == ["v", None, "u"]
    assert [(name, each.scalar()) for name, each in item["pairs"].items()] == [("a", 1), ("", 2)]
    assert item["formula"].classes == ["formula"]
    assert item["formula"].value[2]["k"].scalar() == 2
    assert item["box"].attribute("content").scalar() == 9
    shared = item["shared"]
    assert shared["self"] is shared is item["again"]
    assert [shared[name].scalar() for name in ("value", "kept", "promised")] == [7, 8, None]
    assert models_in(item) == []


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b" \n"])
def test_text_with_other_line_endings(ending):
    lines = b"A 2 0 0 16 2 9 0  9 3 a\\040b ".split(b" ")
    assert next(unserialize(ending.join(lines), "data")).tolist() == ["", "a b"]


def test_na_is_an_ordinary_nan():
    values = read_file(FIXTURES / "forms.bin")["doubles"].value
    assert values[1].tobytes() == np.float64("nan").tobytes()
    assert np.nanmin(values[:3]) == 0.5


def test_a_long_vectors_length(tmp_path):
    path = saved(tmp_path, words(13, -1, 0, 2, 8, 9))
    assert read_file(path).tolist() == [8, 9]
    with pytest.raises(ValueError, match="ends too early"):
        read_file(saved(tmp_path, words(13, -1, 1, 2, 8, 9)))


@pytest.mark.parametrize(("encoding", "text"), [("CP1251", "ось"), ("CP936", "列"), ("?", "é")])
def test_unmarked_text_is_in_the_encoding_that_the_file_names(encoding, text):
    stored = text.encode("cp1252" if encoding == "?" else encoding)
    header = b"X\n" + words(3, 0, 0, len(encoding)) + encoding.encode()
    [item] = unserialize(header + words(16, 1, 9, len(stored)) + stored, "data")
    assert item.tolist() == [text]


@pytest.mark.parametrize("seed", [0, 1, 2, 7])
def test_long_vectors_of_strings(seed, tmp_path, monkeypatch):
    """Tabs and lengths of 9 are there to look like the start of a string."""
    monkeypatch.setattr(strings, "_WINDOW", 2**15)
    rng = np.random.default_rng(seed)
    sizes = rng.choice([0, 1, 2, 4, 9, 12, 265, 2304 * (seed % 2), 0x4009 * (seed > 5)], 1500)
    texts = [
        "".join(rng.choice([*"\t\t@ a", "é"[: seed % 3]], min(size, 9))).ljust(size)
        for size in sizes
    ]
    texts[::50] = [None] * 30
    body = bytearray(words(16, len(texts)))
    for at, text in enumerate(texts):
        flags, encoding = [(0x8009, "utf-8"), (0x4009, "latin-1"), (9, "utf-8")][at % 3]
        stored = (text or "").encode(encoding)
        flags = 0x40009 if stored.isascii() and seed else flags
        body += words(9, -1) if text is None else words(flags, len(stored)) + stored
    first, second = read_file(saved(tmp_path, list_of(2, body * 2))).value
    assert first.tolist() == second.tolist() == texts
    for length in rng.integers(8, len(body), 5):
        with pytest.raises(ValueError, match="ends too early"):
            read_file(saved(tmp_path, body[:length]))


def test_a_wide_fits_names_are_not_read_one_by_one(tmp_path, monkeypatch):
    monkeypatch.setattr(streams.BinaryStream, "word", None)
    names = [f"cg{number}" for number in range(0, 10**8, 1000)]
    body = b"".join(words(0x40009, len(name)) + name.encode() for name in names)
    assert read_file(saved(tmp_path, words(16, len(names)) + body)).tolist() == names


def test_a_formula_of_20_000_terms_beside_a_fit(tmp_path):
    plus = words(1, 9, 1) + b"+"
    calls = words(6) + plus + words(2) + words(6, 1 << 8 | 255, 2) * 19_998
    formula = calls + NULL + (words(2, 1 << 8 | 255) + NULL) * 19_999
    fit = ep.read_rds(saved(tmp_path, list_of(2, _CV_BODY + formula)))
    assert fit.lambda_min == ep.read_rds(FIXTURES / "cv.rds").lambda_min


def test_nulls_are_passed_over_in_runs(tmp_path):
    path = saved(tmp_path, list_of(10**6 + 1, NULL * 10**6 + _CV_BODY))
    assert ep.list_rds(path)["name"].tolist() == ["[[1000001]]"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (list_of(20_000_000, NULL * 1000), r"holds more than [\d,]+ objects"),
        (words(16, 2**31 - 1), r"holds more than [\d,]+ objects"),
        (list_of(1, b"") * (limits.DEPTH + 1) + NULL, "nested more than 100,000 deep"),
    ],
    ids=["list", "strings", "depth"],
)
def test_a_file_past_a_limit(body, message, tmp_path):
    with pytest.raises(ValueError, match=f"past the limit.*{message}"):
        ep.read_rds(saved(tmp_path, body))


def test_objects_count_wherever_they_are(tmp_path, monkeypatch):
    path = saved(tmp_path, list_of(30, list_of(30, words(13, 0) * 30) * 30))
    assert len(read_file(path).value) == 30
    monkeypatch.setattr(limits, "OBJECTS", (900, 0))
    with pytest.raises(ValueError, match="more than 900 objects"):
        read_file(path)


def test_a_file_cannot_unpack_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", (2**20, 1))
    (tmp_path / "fit.rds").write_bytes(bz2.compress(bytes(2**22)))
    with pytest.raises(ValueError, match="unpacks to more than"):
        ep.read_rds(tmp_path / "fit.rds")


def test_a_huge_range_is_refused_only_when_it_is_used():
    huge = read_file(FIXTURES / "forms.bin")["skipped"].value[6]
    with pytest.raises(ValueError, match="ranges hold more than"):
        huge.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 1112\n", "Git LFS"),
        (b"\n\n<!DOCTYPE html>\n<html>", "a web page"),
        (b"PK\x03\x04", "a zip archive"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"x,y\n1,2\n", "does not start as R's files do"),
        (b"", "does not start as R's files do"),
    ],
)
def test_other_files_are_named_for_what_they_are(content, message, tmp_path):
    (tmp_path / "fit.rds").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        ep.read_rds(tmp_path / "fit.rds")


def read_everything(data):
    for content in unserialize(data, "data"):
        models_in(content)
        for _, item in content.items():
            item.tolist()


def test_damage_gives_values_or_a_value_error():
    plain, rng = gzip.decompress((FIXTURES / "forms.bin").read_bytes()), np.random.default_rng(0)
    parts = [
        plain[: plain.index(b"B\n")],
        plain[plain.index(b"A\n3\n") :].partition(b"\nA\n3\n")[0],
    ]
    codes = [*range(27), *range(238, 256), *b"0123456789-\n\\"]
    refused = 0
    for trial in range(1000):
        data = bytearray(parts[trial % 2])
        for at in rng.integers(len(data), size=rng.integers(1, 4)):
            data[at : at + rng.choice([0, 1, 1, 1, 1, 4])] = bytes([rng.choice(codes)])
        try:
            read_everything(bytes(data))
        except ValueError:
            refused += 1
    assert 500 < refused < 1000
