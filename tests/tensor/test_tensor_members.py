"""What a tensor is to Python: views, conversions, copies, and its printed form."""

import copy
import inspect
import pickle

import numpy as np
import pytest

import paddle
from oarlock.core import dlpack


def matrix():
    return paddle.arange(6.0).reshape([2, 3])


VIEWS = [lambda x: x[0], lambda x: x.T, lambda x: x[paddle.to_tensor(0)], paddle.flatten, paddle.diagonal]
VIEWS += [lambda x: x.detach(), lambda x: x.unbind()[0], lambda x: x.view([3, 2]), lambda x: x.data, paddle.asarray]
COPIES = [paddle.clone, paddle.to_tensor, lambda x: x[[0]], lambda x: x.expand([2, 3]), lambda x: x.split(1)[0]]
COPIES += [lambda x: x.cast("float32"), lambda x: x.tile([1]), lambda x: x.sum([0]), lambda x: paddle.einsum("ij", x)]
COPIES += [lambda x: x.roll(0), lambda x: x.flip([]), paddle.add_n, copy.deepcopy, lambda x: x.T.contiguous()]


@pytest.mark.parametrize(("derive", "shares"), [(f, True) for f in VIEWS] + [(f, False) for f in COPIES])
def test_a_write_reaches_the_base_only_through_a_view(derive, shares):
    x = matrix()
    derive(x).fill_(9)
    assert (x.item(0) == 9) == shares


def test_casting_a_view_in_place_leaves_its_base():
    base = paddle.to_tensor([5, 6], "int32")
    assert base[:].cast_("float32").tolist() == base.tolist() == [5, 6] and base.dtype == paddle.int32


def test_out_receives_the_result():
    out, pair = paddle.zeros([1]), (paddle.zeros([1]), paddle.zeros([1], "int64"))
    assert paddle.add(matrix(), matrix(), out=out) is out and out.tolist() == [[0, 2, 4], [6, 8, 10]]
    paddle.topk(out[1], 1, out=pair)
    assert [each.item() for each in pair] == [10, 2]


def test_name_and_aliases():
    assert paddle.flatten(matrix(), 0, 1, "a name").shape == paddle.flatten(input=matrix(), name="b").shape == [6]
    assert list(inspect.signature(paddle.sum).parameters) == ["x", "axis", "dtype", "keepdim", "name", "out"]
    with pytest.raises(ValueError, match="both axis and its alias dim"):
        paddle.sum(matrix(), axis=0, dim=1)
    with pytest.raises(ValueError, match="x must be a Tensor"):
        paddle.sum([1, 2])


def test_shape_size_and_strides():
    x = matrix()[:, 1:]
    assert x.shape == (2, 2) == x.size() and x.shape + (1,) == [2, 2, 1] and x.shape.numel() == x.size == 4
    assert (x.strides, x.stride(0), x.offset, x.is_contiguous(), x.element_size()) == ([3, 1], 3, 4, False, 4)
    assert x.data_ptr() != x.contiguous().data_ptr()
    with pytest.raises(ValueError, match="use reshape"):
        x.view([4])
    with pytest.raises(TypeError):
        paddle.check_shape([1.5], "a test")


def test_python_conversions():
    x = paddle.to_tensor([2.5])
    assert (float(x), int(x), bool(x), f"{x[0]:.2f}", len(x), 2.5 in x, x == "text") == (
        2.5,
        2,
        True,
        "2.50",
        1,
        True,
        False,
    )
    assert isinstance(np.ones(1) * x, paddle.Tensor) and np.asarray(x, "int32").tolist() == [2]
    x.numpy()[0] = 0
    assert x.item() == 2.5
    for convert in (bool, float, paddle.Tensor.item):
        with pytest.raises(ValueError, match="one element"):
            convert(matrix())


def test_bfloat16_travels_as_its_bits():
    x = paddle.to_tensor([1.5], "bfloat16")
    assert x.numpy().dtype == np.uint16 and paddle.to_tensor(x.numpy()).tolist() == [1.5]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_duplicates_keep_class_and_fields(duplicate):
    x = paddle.create_parameter([2], "float32")
    x.note = [1]
    copied = duplicate(x)
    assert type(copied) is type(x) and copied.note == [1] and not copied.stop_gradient and copied.tolist() == x.tolist()
    assert copied.data_ptr() != x.data_ptr()


def test_setting_data():
    x = paddle.create_parameter([2], "float32")
    x.set_value(np.ones(2, "float32"))
    x.copy_(x * 2, False)
    assert x.tolist() == [2, 2] and x.is_leaf
    with pytest.raises(AssertionError, match="does not fit"):
        x.set_value(np.ones(2))
    x.get_tensor().set(np.zeros(3, "float32"), paddle.CPUPlace())
    assert x.get_tensor().shape() == [3] and not x.stop_gradient
    assert paddle.tensor.create_tensor("float32").set_(matrix(), [2], [3]).apply_(paddle.square).tolist() == [0, 9]


def test_gradient_members():
    x = paddle.to_tensor([1.0], stop_gradient=False)
    y = x * 2
    y.retain_grads()
    hook = x.register_hook(lambda grad: grad * 10)
    (y * 3).backward(retain_graph=True)
    assert (x.gradient().tolist(), y.grad.item(), hook.remove(), hook.remove()) == ([60], 3, True, False)
    x.clear_grad()
    assert x.grad.item() == 0 and x.grad_fn is None and y.grad_fn is not None
    x.clear_gradient(False)
    assert x.grad is None and y.detach_().stop_gradient
    for change in (x.exp_, lambda: x.unsqueeze_(0), lambda: x.__setitem__(0, 1)):
        with pytest.raises(ValueError, match="leaf"):
            change()


def test_memory_is_shared_with_numpy():
    array = np.zeros(3, "float32")
    x = paddle.from_numpy(array)
    paddle.from_dlpack(paddle.to_dlpack(x))[0] = 1
    paddle.from_dlpack(array)[1] = 2
    assert np.from_dlpack(x).tolist() == array.tolist() == [1, 2, 0]


def test_default_dtype_and_limits():
    paddle.set_default_dtype("float64")
    try:
        assert paddle.to_tensor(1.0).dtype == paddle.rand([1]).dtype == paddle.ones([1]).dtype == paddle.float64
        assert paddle.get_default_dtype() == "float64"
    finally:
        paddle.set_default_dtype("float32")
    assert (paddle.finfo(paddle.bfloat16).eps, paddle.iinfo("int8").min) == (2**-7, -128)


def test_absent_device_is_refused():
    for call in (lambda: paddle.zeros([1], device="gpu"), matrix().cuda, lambda: matrix().to("gpu:0")):
        with pytest.raises(ValueError, match="gpu"):
            call()


@pytest.mark.parametrize(
    ("data", "body"),
    [
        ([[1.5, -2.5], [0.0, 4.0]], "[[ 1.50000000, -2.50000000],\n        [ 0.        ,  4.        ]]"),
        ([True, False], "[True , False]"),
        (2.5, "2.50000000"),
        ([], "[]"),
        (np.arange(2000), "[0   , 1   , 2   , ..., 1997, 1998, 1999]"),
    ],
)
def test_printed_form(data, body):
    x = paddle.to_tensor(data)
    heading = f"Tensor(shape={list(x.shape)}, dtype={str(x.dtype)[7:]}, place=Place(cpu), stop_gradient=True,"
    assert str(x) == f"{heading}\n       {body})"


def test_print_options():
    paddle.set_printoptions(precision=2, sci_mode=True)
    try:
        assert str(paddle.to_tensor([1234.5])).endswith("[1.23e+03])")
    finally:
        paddle.set_printoptions(precision=8, sci_mode=False)


def test_plain_facts_of_a_dense_tensor():
    x = matrix()
    assert (x.ndim, x.ndimension(), x.dense_dim(), x.sparse_dim(), x.itemsize, x.get_device()) == (2, 2, 2, 0, 4, -1)
    assert x.is_dense() and x.to_dense() is x.pin_memory() is x and x.is_same_shape(paddle.empty_like(x))
    assert not (x.is_sparse() or x.is_sparse_coo() or x.is_sparse_csr() or x.is_dist() or x.is_selected_rows())
    assert (x.get_strides(), x.inplace_version, x.zero_().inplace_version) == ([3, 1], 0, 1)
    x.reconstruct_from_(x.new_empty([1]).int16())
    assert (x.shape, x.dtype, x.apply(paddle.numel).item()) == ([1], paddle.int16, 1)


def test_a_fill_cuts_the_gradient_unless_it_is_unrecorded():
    x = paddle.ones([2], requires_grad=True)
    cut, kept = x * 2, x * 3
    cut[0].zero_()
    with paddle.no_grad():
        kept.zero_()
    (cut + kept).sum().backward()
    assert x.grad.tolist() == [3, 5]


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.transpose([0, 2, 1]), lambda x: x.reshape([-1])[::2]])
def test_a_large_numpy_copy_is_row_major_and_its_own(view):
    array = np.arange(3 * 500 * 400, dtype="float32").reshape(3, 500, 400)
    x = paddle.to_tensor(array)
    found = view(x).numpy()
    x.zero_()
    assert found.flags.c_contiguous and found.flags.writeable
    np.testing.assert_array_equal(found, view(array))


@pytest.mark.parametrize(("dtype", "code"), [("bfloat16", 4), ("float8_e4m3fn", 10), ("float8_e5m2", 12), ("bool", 6)])
def test_dlpack_carries_every_type(dtype, code):
    x = paddle.to_tensor([[0.0, 1], [1, 1]]).astype(dtype)
    capsule = paddle.to_dlpack(x)
    assert dlpack._head(capsule).code == code
    for back in (paddle.from_dlpack(capsule), paddle.from_dlpack(x)):
        assert back.dtype == x.dtype and back.data_ptr() == x.data_ptr() and back.astype("int32").sum() == 3
    with pytest.raises(ValueError, match="used already"):
        paddle.from_dlpack(capsule)
    assert paddle.from_dlpack(x[:0]).shape == [0, 2] and paddle.from_dlpack(x, copy=True).data_ptr() != x.data_ptr()


@pytest.mark.parametrize("restore", ["monkey_patch_tensor", "monkey_patch_variable"])
def test_replaced_methods_can_be_put_back(restore, monkeypatch):
    monkeypatch.setattr(paddle.Tensor, "item", lambda self: "replaced")
    getattr(paddle.base, restore)()
    assert paddle.to_tensor(3).item() == 3
