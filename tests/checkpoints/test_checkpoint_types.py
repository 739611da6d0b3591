"""The values beside tensors that a checkpoint may hold. `files/make_objects.py` wrote PaddlePaddle's."""

import argparse
import array
import collections
import copy
import datetime
import decimal
import fractions
import io
import pathlib
import pickle
import pickletools
import random
import time
import types
import uuid
import warnings

import ml_dtypes
import numpy as np
import pytest

import paddle
from oarlock.core import dtypes
from oarlock.formats.checkpoint_unpickler import MAX_NESTING

FILES = pathlib.Path(__file__).parent / "files"
VALUES = [
    argparse.Namespace(rate=0.1, data=pathlib.Path("数据/a"), kind=float),
    types.SimpleNamespace(size=(1, 2)),
    pathlib.PureWindowsPath("c:/a"),
    datetime.datetime(2026, 1, 2, 3, tzinfo=datetime.timezone(datetime.timedelta(hours=8))),
    datetime.date(2026, 1, 2),
    datetime.time(1, 2),
    time.gmtime(0),
    collections.defaultdict(list, a=[1]),
    collections.defaultdict(int, a=1),
    collections.deque([1, 2], maxlen=5),
    collections.Counter("abb"),
    range(1, 9, 2),
    slice(1, None),
    ...,
    frozenset({1, (2, 3)}),
    bytearray(b"a\xff"),
    array.array("f", [1.5]),
    decimal.Decimal("0.1"),
    fractions.Fraction(1, 3),
    uuid.UUID(int=7),
    np.float32,
    np.bool_,
    np.dtype(ml_dtypes.bfloat16),
    paddle.CPUPlace(),
    {paddle.float16: paddle.bool},
]


def saved(content, **options):
    paddle.save(content, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def loaded(data, **options):
    return paddle.load(io.BytesIO(data), **options)


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_standard_types_need_no_permission(protocol):
    found = loaded(saved({"w": paddle.ones([1]), "values": VALUES, "random": random.Random(3)}, protocol=protocol))
    assert repr(found["values"]) == repr(VALUES) and found["values"] == VALUES
    assert found["random"].random() == random.Random(3).random()


def test_tensors_and_arrays_inside_standard_types():
    weight, mean = paddle.to_tensor([1.0, 2.0]), np.arange(2)
    found = loaded(saved({"inner": {"last": collections.deque([weight]), "o": argparse.Namespace(w=weight, m=mean)}}))
    assert found["inner"]["last"][0].tolist() == found["inner"]["o"].w.tolist() == [1, 2]
    assert isinstance(found["inner"]["o"].w, paddle.Tensor) and type(found["inner"]["o"].m) is np.ndarray
    assert type(loaded(saved(argparse.Namespace(m=mean))).m) is np.ndarray


def test_a_path_and_a_place_from_another_machine():
    assert loaded(b"\x80\x02cpathlib\nWindowsPath\nX\x04\0\0\0c:/a\x85R.") == pathlib.PureWindowsPath("c:/a")
    place = object.__new__(paddle.CUDAPlace)
    vars(place).update(_kind="gpu", _index=7)
    assert repr(loaded(saved([place]))) == "[Place(gpu:7)]"


def test_an_allowed_subclass_of_arrays():
    masked = np.ma.array([1, 2], mask=[0, 1])
    allow = [masked.__reduce__()[0], np.ma.MaskedArray]
    assert loaded(pickle.dumps([masked]), allow=allow, return_numpy=True)[0].tolist() == [1, None]


@pytest.mark.parametrize("version", ["2.6", "3.3"])
def test_paddles_dtypes_and_random_state(version):
    with warnings.catch_warnings(action="error"):
        for protocol in (2, 4):
            found = paddle.load(FILES / f"paddle-{version}-dtypes-{protocol}.pdstate")
            assert found.pop("weight").tolist() == [1, 1] and found.pop("var_type") is paddle.float32
            assert len(found) == 12 and all(dtype.label == label for label, dtype in found.items())
        found = paddle.load(FILES / f"paddle-{version}-random.pdstate")
    assert found["dtype"] is paddle.int64
    paddle.set_rng_state(found["random"])
    first = paddle.rand([3]).tolist()
    paddle.set_rng_state(found["random"])
    assert paddle.rand([3]).tolist() == first and paddle.get_rng_state()[0][0] == 5


def test_a_dtype_whose_meaning_depends_on_paddles_version():
    assert paddle.load(FILES / "paddle-3.3-float32.pdstate")["dtype"] is paddle.float32
    with pytest.warns(UserWarning, match="float32 to PaddlePaddle 2 and int16"):
        assert paddle.load(FILES / "paddle-2.6-float32.pdstate")["dtype"] is paddle.float32


def test_dtypes_are_stored_under_names_that_paddle_has():
    for label, dtype in dtypes.BY_LABEL.items():
        names = [name for opcode, name, _ in pickletools.genops(saved([dtype], protocol=2)) if opcode.name == "GLOBAL"]
        assert names == [f"paddle {label}"] and copy.deepcopy(dtype) is dtype
    assert loaded(b"\x80\x02coarlock.dtypes\nnamed\nX\x04\0\0\0int8\x85R.") is paddle.int8  # as 0.1 wrote them


@pytest.mark.parametrize(
    "body",
    [
        b"cpaddle\nfloat32\n}X\x04\0\0\0kindK\x01sb",  # sets an attribute of a shared object
        b"cargparse\nNamespace\n}X\x04\0\0\0kindK\x01sb",  # and of a class
        b"cbuiltins\nbytearray\nK\x09\x85R",
        b"cbuiltins\nlist\ncbuiltins\nrange\nK\x09\x85R\x85R",
        b"cbuiltins\ngetattr\ncpathlib\nPosixPath\nX\x06\0\0\0unlink\x86R",
    ],
)
def test_standard_types_are_only_built(body):
    with pytest.raises(ValueError, match="can't load"):
        loaded(b"\x80\x02" + body + b".")
    assert paddle.float32.kind == "f" and not hasattr(argparse.Namespace, "kind")


@pytest.mark.parametrize(
    "nest",
    [
        lambda depth: b")" + b"\x85" * depth,
        lambda depth: b"(" * depth + b")" + b"t" * depth,
        lambda depth: b"cbuiltins\ntuple\nq\x000" + b"h\x00]" * depth + b")" + b"a\x85R" * depth,
    ],
)
@pytest.mark.parametrize("holder", [b"}%bNs", b"\x8f(%b\x90", b"(%b\x91"])
def test_a_key_that_is_nested_too_deeply_is_an_error(nest, holder):
    assert len(loaded(b"\x80\x04" + holder % nest(50) + b".")) == 1
    with pytest.raises(ValueError, match="nested more than"):
        loaded(b"\x80\x04" + holder % nest(MAX_NESTING + 1) + b".")


@pytest.mark.parametrize(
    "holder",
    [b"}%bNs", b"}(%bNu", b"(%bNd", b"\x8f(%b\x90", b"(%b\x91", b"cbuiltins\nset\n]%ba\x85R"]
    + [b"ccollections\nOrderedDict\n]%bN\x86a\x85R"],
)
def test_a_key_that_doubles_at_each_level_is_an_error(holder):
    def doubling(depth):
        return b")" + b"2\x86" * depth

    assert len(loaded(b"\x80\x04" + holder % doubling(8) + b".")) == 1
    with pytest.raises(ValueError, match="members in all"):
        loaded(b"\x80\x04" + holder % doubling(80) + b".")
    assert len(loaded(b"\x80\x04}K\x00" + doubling(80) + b"s.")) == 1  # a value is never hashed


@pytest.mark.parametrize(("kind", "depth"), [(tuple, 800), (list, 400)])
def test_whatever_depth_can_be_saved_is_loaded(kind, depth):
    content = paddle.ones([1])
    for _ in range(depth):
        content = kind([content])
    found = loaded(saved(content))
    for _ in range(depth):
        (found,) = found
    assert found.tolist() == [1]


def test_random_damage_is_a_value_error_or_a_value():
    chance, refused = random.Random(0), 0
    data = saved({"w": paddle.ones([2]), "values": VALUES})
    for _ in range(300):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] = chance.randrange(256)
        try:
            with warnings.catch_warnings(action="ignore"):
                loaded(damaged)
        except ValueError:
            refused += 1
    assert 150 < refused < 300
