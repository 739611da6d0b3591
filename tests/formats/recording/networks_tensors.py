"""Networks made of tensor functions."""

import numpy as np
from case_table import H, N, T, W, bools, case, floats, given, ints, unit

import paddle as P
import paddle.nn.functional as F

M, CUBE, SQUARE = floats(N, 4), floats(N, 3, T), floats(N, 3, 3)


def each(names, module=P):
    return lambda *xs: [getattr(module, name)(*xs) for name in names.split()]


def assigned(x, index, value):
    return P.static.setitem(x + 0, index, value)


case("unary", each("abs ceil floor round trunc exp expm1 sin cos tan sinh cosh tanh atan asinh erf sign square neg"), M)
case("unary_unit", each("sqrt rsqrt log log2 log10 log1p asin acos atanh reciprocal erfinv lgamma digamma"), unit(N, 4))
case(
    "unary_other", lambda x: [P.acosh(x + 1), P.logit(x, 0.2), P.stanh(x, 0.5, 2.0), P.frac(x * 9), P.i0(x)], unit(N, 4)
)
case("finite", lambda x: each("isnan isinf isfinite nan_to_num")(P.log(P.round(x))), floats(N, 8))
case("binary", each("add subtract multiply divide maximum minimum fmax fmin remainder heaviside"), M, floats(4))
case("atan2", P.atan2, M, floats(N, 4, low=-1))
case("binary_new", each("copysign logaddexp hypot"), M, floats(4), only=3)
case("power", lambda x, y: [x**y, x**2, x**0.5, x**-1.5, 2**y, x**3], unit(N, 4), floats(4))
case(
    "integers",
    lambda x, y: [x // y, x % y, x * y, x + 1, x * 3, P.maximum(x, y), x**2],
    ints(N, 4, high=9),
    ints(4, low=1),
)
case("integer_division", lambda x, y: [x / y, P.divide(x, y), x / 2], ints(N, 4, high=9), ints(4, low=1))
case(
    "comparisons",
    each("equal not_equal less_than less_equal greater_than greater_equal equal_all"),
    ints(N, 4),
    ints(N, 4),
)
case("close", lambda x: [P.isclose(x, x.round(), atol=0.3), P.allclose(x, x.round(), atol=0.6)], M)
case(
    "logical", lambda x, y: [*each("logical_and logical_or logical_xor")(x, y), P.logical_not(x)], bools(N, 4), bools(4)
)
case("bitwise", lambda x, y: [x & y, x | y, x ^ y, ~x], ints(N, 4, high=16), ints(4, high=16))
case("shifts", each("bitwise_left_shift bitwise_right_shift"), ints(N, 4, high=16), ints(4), only=3)
case("scale", lambda x, s: [P.scale(x, 2.0, 1.0), P.scale(x, 2.0, 1.0, False), P.scale(x, s, 0.5)], M, floats(1))
case(
    "clip",
    lambda x, s: [P.clip(x, -1, 1), P.clip(x, min=0), P.clip(x, max=s), P.clip((x * 3).astype("int64"), 0, 2)],
    M,
    floats(1),
)
case("cast", lambda x: [(x * 3 + 7).astype(d) for d in ["bool", "int32", "int64", "uint8", "float64"]], M)
case("half", lambda x: x.astype("float16").astype("float32"), M, only=3)
case(
    "blend",
    lambda x, y: [P.lerp(x, y, 0.3), P.add_n([x, y, x]), P.where(x > y, x, y), P.increment(P.ones([1]), 2.0)],
    M,
    M,
)
case("masked_fill", lambda x, m: [P.masked_fill(x, m, 7.0), P.where(m, x, P.zeros([1]))], M, bools(4))

for reduction in ["sum", "mean", "max", "min", "prod", "amax", "amin", "logsumexp", "std", "var"]:
    f = getattr(P, reduction)
    case(reduction, lambda x, f=f: [f(x), f(x, 1), f(x, [0, -1], keepdim=True)], CUBE)
case(
    "all_any",
    lambda x: [P.all(x), P.any(x, 1), P.all(x, -1, keepdim=True), P.sum(x, 1), P.sum(x.astype("int32"))],
    bools(N, 3),
)
case("arg", lambda x: [P.argmax(x), P.argmin(x, 1), P.argmax(x, -1, True, "int32"), P.argmax(x, keepdim=True)], CUBE)
case(
    "cumulative",
    lambda x: [P.cumsum(x), P.cumsum(x, 1), P.cumprod(x, -1), P.logcumsumexp(x, 1), P.cumsum(x > 0, 1, "int64")],
    CUBE,
)
case("running_extremes", lambda x: [*P.cummax(x, 1), *P.cummin(x, -1)], CUBE)
case(
    "norms",
    lambda x: [
        P.norm(x),
        P.norm(x, 2, 1),
        P.norm(x, 1, -1, keepdim=True),
        P.norm(x, np.inf, 1),
        P.norm(x, "fro", [1, 2]),
    ],
    CUBE,
)
case("distance", lambda x, y: [P.dist(x, y, 2), F.cosine_similarity(x, y), F.normalize(x), P.cdist(x, y)], M, M)
case("sort", lambda x: [P.sort(x), P.argsort(x, 1), P.argsort(x, descending=True), *P.kthvalue(x, 2, 1)], CUBE)
case("top_k", lambda x, k: [*P.topk(x, 2), *P.topk(x, 1, 1, largest=False), *P.topk(x, k)], CUBE, given([2]))
case("top_k_of_shape", lambda x: P.topk(x, P.minimum(P.shape(x)[1], P.full([], 4, P.shape(x).dtype))), floats(N, W))
case("median", lambda x: P.median(x, 1), M)
case(
    "search",
    lambda x, y: [P.searchsorted(P.sort(x), y), P.bucketize(y, P.linspace(-1, 1, 3), right=True)],
    M,
    floats(N, 3),
)
case(
    "nonzero",
    lambda x: [P.nonzero(x > 0), P.masked_select(x, x > 0), x[x > 0], x[x[:, 0] > 0], P.nonzero(x > 9)],
    floats(H, 3),
)
case("unique", lambda x: [*P.unique(x, True, True, True), P.unique(x)], ints(H))
case("unique_consecutive", lambda x: P.unique_consecutive(x, True, True), ints(H, high=2))
case("bincount", lambda x: P.bincount(x, minlength=4), ints(H))

case(
    "matmul",
    lambda x, y, v: [x @ y, P.matmul(x, y, True, True), x @ v, v @ x, P.bmm(x, y), P.dot(v, v), P.mv(x[0], v)],
    SQUARE,
    SQUARE,
    floats(3),
)
case(
    "products",
    lambda x, y: [
        P.addmm(x[0], x[0], y[0], 0.5, 2.0),
        P.cross(x, y, 2),
        P.kron(x[0], y[0, :1]),
        P.outer(x[0, 0], y[0, 0]),
        P.trace(x, 0, 1, 2),
    ],
    SQUARE,
    SQUARE,
)
case(
    "einsum",
    lambda x, y: [P.einsum("bij,bkj->bik", x, y), P.einsum("...j->...", x), P.einsum("bij,bij", x, y)],
    CUBE,
    CUBE,
)
case("inverse", lambda x: [P.inverse(x + 5 * P.eye(3)), P.linalg.det(x)], SQUARE)
case(
    "fft",
    lambda x: [P.abs(P.fft.rfft(x)), P.fft.irfft(P.fft.rfft(x)), P.as_real(P.fft.ifft(P.fft.fft(x) * 2))],
    floats(N, 8),
)
case(
    "complex",
    lambda x, y: [*each("real imag angle as_real")(P.conj(P.complex(x, y))), P.abs(P.as_complex(P.stack([x, y], -1)))],
    M,
    M,
)
case("stft", lambda x: P.abs(P.signal.stft(x, 8, 4)), floats(N, (16, 21)))
case("frames", lambda x: P.signal.overlap_add(P.signal.frame(x, 4, 2), 2), floats(N, (8, 11)))

case(
    "reshape",
    lambda x: [
        x.reshape([0, -1]),
        x.reshape([P.shape(x)[2], -1, P.shape(x)[0]]),
        x.reshape(P.shape(x)),
        x.flatten(),
        x.flatten(1),
    ],
    CUBE,
)
case("reshape_by_input", lambda x, s: x.reshape(s) + 1, floats(N, 6), given([-1, 2, 3]))
case(
    "squeeze",
    lambda x: [x.unsqueeze([0, -1]), x.unsqueeze([1, 1]), x.squeeze([1, 2]), x[:1].squeeze()],
    floats(N, 1, 3),
)
case(
    "transpose",
    lambda x: [
        x.transpose([2, 0, 1]),
        P.moveaxis(x, 0, -1),
        P.flip(x, [1, -1]),
        P.roll(x, [1, -2], [1, 2]),
        P.roll(x, 2),
    ],
    CUBE,
)
case(
    "expand",
    lambda x, y: [x.expand([2, -1, -1, 3]), x.expand(P.shape(y)), x.expand_as(y), *P.broadcast_tensors([x, y])],
    floats(N, 3, 1),
    CUBE,
)
case(
    "tile",
    lambda x: [
        x.tile([2]),
        x.tile([2, 1, 1]),
        x.tile([P.shape(x)[0], 1]),
        P.repeat_interleave(x, 2, 1),
        P.repeat_interleave(x, 2),
    ],
    M,
)
case("repeat_by_tensor", lambda x, r: P.repeat_interleave(x, r, 1), M, ints(4))
case("join", lambda x: [P.concat([x, x * 2], -1), P.concat([x, x], 0), P.stack([x, -x], -1), P.concat([x])], M)
case(
    "split",
    lambda x: [*P.split(x, 2, 1), *P.split(x, [1, -1], -1), *P.chunk(x, 4, 1), *P.unbind(x, 1), *P.unstack(x, -1)],
    M,
)
case("split_by_shape", lambda x: P.split(x, [P.shape(x)[0], -1], 1), M)
case(
    "slice",
    lambda x: [x[:, 1], x[..., -1], x[:, 1:], x[0, 0, 0], x[:, :100, -2:], x[:, None, :-1], x[:, :, : P.shape(x)[0]]],
    CUBE,
)
case(
    "slice_steps",
    lambda x: [x[:, ::2], x[:, :, ::-1], x[:, :, 1::2], x[0, ::-2], x[:, :, -1:0:-1], P.crop(x, [1, 2, 2], [0, 1, 1])],
    CUBE,
)
case("slice_by_input", lambda x, i: [x[:, i], x[:, i:], P.slice(x, [1], [0], [i])], M, given(2, "int64"))
case(
    "shape",
    lambda x: [
        P.shape(x),
        P.shape(x)[2] * 2 + 1,
        P.numel(x),
        P.shape(x)[2] // 2,
        P.shape(x).astype("float32") / 2,
        P.rank(x),
    ],
    CUBE,
)
case(
    "filled",
    lambda x: [
        P.zeros_like(x),
        P.full_like(x, 2.5),
        P.ones(P.shape(x), "int64"),
        P.full([P.shape(x)[0], 2], -np.inf),
        P.full([2], x.sum()),
    ],
    M,
)
case(
    "ranges",
    lambda x: [
        P.arange(P.shape(x)[2]),
        P.arange(1, 8, 3) + P.numel(x),
        P.arange(0, P.shape(x)[2].astype("float32"), 0.5, "float32"),
        P.linspace(0, 1, P.shape(x)[2].astype("int32")),
    ],
    CUBE,
)
case(
    "constants",
    lambda x: [
        x + P.to_tensor([1.5, 2, 3, 4]),
        P.assign(np.array([[1, 2**40]])) + P.numel(x),
        P.to_tensor([True, False]) & (x.sum() > 0),
        P.eye(3, 4) + x.sum(),
        P.assign(x),
    ],
    M,
)
case("grid", lambda x, y: P.meshgrid(x, y), floats(T), floats(N))
case(
    "triangles",
    lambda x: [
        P.tril(x),
        P.triu(x, 1),
        P.diagonal(x, 1, 1, 2),
        P.diag(x[0, 0]),
        P.diag(x[0], -1),
        P.diag_embed(x[:, :, 0]),
    ],
    CUBE,
)
case("one_hot", lambda x: [F.one_hot(x, 4), F.sequence_mask(x, 4), F.sequence_mask(x + 1)], ints(T))
case(
    "gather",
    lambda x, i: [
        P.gather(x, i, 1),
        P.gather(x, i[0], 1),
        P.index_select(x, i, 2),
        x[:, i],
        P.gather(x, i.unsqueeze(1), 1),
    ],
    CUBE,
    ints(N),
)
case(
    "gather_nd", lambda x, i: [P.gather_nd(x, i), x[i[:, 0], i[:, 1]], x[i], P.take(x, i)], floats(3, 3, 2), ints(T, 2)
)
case("take_along", lambda x, i: [P.take_along_axis(x, i, 1), P.index_sample(x, i)], M, ints(N, 2))
case(
    "scatter",
    lambda x, i, u: [
        P.scatter(x, i, u),
        P.scatter(x, i // 2, u, overwrite=False),
        P.index_add(x, i, 0, u),
        P.index_put(x, (i,), u),
    ],
    floats(H, 3),
    given([3, 0, 1], "int64"),
    floats(3, 3),
)
case(
    "scatter_nd",
    lambda x, i, u: [P.scatter_nd_add(x, i, u), P.scatter_nd(i, u, [3, 3])],
    floats(3, 3),
    ints(T, 2),
    floats(T),
)
case(
    "put_along",
    lambda x, i, u: [P.put_along_axis(x, i, u, 1, how) for how in ("assign", "add", "mul")],
    floats(2, 4),
    ints(2, 1),
    floats(2, 1),
)
case(
    "assign_slice",
    lambda x, y: [
        assigned(x, np.s_[:, 1], 5.0),
        assigned(x, np.s_[:, ::2, 1:], y[:, :1, 1:]),
        assigned(x, np.s_[0, None, :, -1], y[0, :, 0]),
        assigned(x, np.s_[..., :2], np.float32([1, 2])),
    ],
    CUBE,
    CUBE,
)
case(
    "assign_by_input",
    lambda x, i: [assigned(x, np.s_[:, i], 5.0), assigned(x, np.s_[:, :i], -x[:, :i])],
    M,
    given(2, "int64"),
)
case("assign_masked", lambda x, i: [assigned(x, x > 0, 0.5), assigned(x, np.s_[:, i], 9.0)], M, ints(2))
case("multiplex", lambda x, y, i: P.multiplex([x, y], i), M, M, ints(N, 1, high=2, dtype="int32"))
case("beam_backtrace", F.gather_tree, ints(T, 1, 3, high=9), ints(T, 1, 3))
case("viterbi", lambda x, t, n: P.text.viterbi_decode(x, t, n), floats(2, T, 4), floats(4, 4), given([3, 2], "int64"))
case(
    "random",
    lambda x: [
        P.rand(P.shape(x)) < 1,
        P.randn([2]) * 0,
        P.randint(3, 4, [2]),
        P.bernoulli(x * 0),
        P.randperm(3).sum(),
        P.multinomial(F.one_hot(x.argmax(1), 4)),
    ],
    M,
)
