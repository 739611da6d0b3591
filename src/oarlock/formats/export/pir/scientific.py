"""Entries for random numbers, special functions, matrices, spectra, decoders and detection."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import Spec
from oarlock.core.state import routed
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.arithmetic import register_plain
from oarlock.formats.export.pir.syntax import ANY_PLACE, i64
from oarlock.formats.export.pir.writer import PirWriter, entry
from oarlock.ops.scans import cumsum

Specs = tuple[Spec, ...]

register_plain("lgamma i0e i1e imag complex inverse det trace_beams=gather_tree")


@entry("next_key generator_state")
def key(writer: PirWriter, out: Spec) -> Tensor:
    """A file's operators draw from the generator of whoever runs them, and read no key."""
    return ops.filled(out.dims, 0, out.dtype)


@entry("random_uniform")
def uniform(writer: PirWriter, out: Spec, key: Tensor, *, dims: Dims, dtype: dtypes.DType) -> Tensor:
    """A key that is a constant comes from a seed. Where the sizes are fixed, the draws themselves are stored."""
    seed = 0 if key.ssa.constant is None else int(key.ssa.constant)
    if seed and sym.all_known(*dims):
        with routed(None):
            draws = ops.uniform(dims, dtype, Tensor.wrap(key.ssa.constant)).array()
        return ops.constant(draws)
    operands = [writer.integers(dims), writer.number(0, dtype), writer.number(1, dtype)]
    return writer.operator("uniform", operands, out, dtype=dtype, seed=seed and seed % (2**31 - 1) + 1, place=ANY_PLACE)


@entry("multinomial")
def multinomial(writer: PirWriter, out: Spec, key: Tensor, weights: Tensor, *, count: Dim, replacement: bool) -> Tensor:
    return writer.operator("multinomial", [weights, writer.number(count)], out, replacement=replacement)


def _draw(kind: str) -> None:
    entry(f"random_{kind}")(lambda writer, out, key, x: writer.operator(kind, [ops.detach(x)], out))


_draw("poisson")
_draw("standard_gamma")


@entry("polygamma")
def polygamma(writer: PirWriter, out: Spec, x: Tensor, *, order: int) -> Tensor:
    return writer.operator("polygamma", [x], out, n=order) if order else writer.operator("digamma", [x], out)


@entry("solve")
def solve(writer: PirWriter, out: Spec, x: Tensor, y: Tensor) -> Tensor:
    """Both get the whole batch, or Paddle might take `y` for a batch of vectors."""
    return writer.operator("solve", [ops.broadcast_to(part, (*out.dims[:-2], *part.dims[-2:])) for part in (x, y)], out)


@entry("cholesky")
def cholesky(writer: PirWriter, out: Spec, x: Tensor) -> Tensor:
    return writer.operator("cholesky", [x], out, upper=False)


@entry("slogdet")
def slogdet(writer: PirWriter, out: Specs, x: Tensor) -> tuple[Tensor, ...]:
    both = writer.operator("slogdet", [x], Spec((2, *x.dims[:-2]), x.dtype))
    return tuple(ops.cast(ops.squeeze(ops.narrow(both, 0, at, 1), 0), spec.dtype) for at, spec in zip((1, 0), out))


register_plain("eig")
entry("eigh")(lambda writer, out, x, *, upper: writer.operator("eigh", [x], out, UPLO="U" if upper else "L"))
entry("svd")(lambda writer, out, x, *, full: writer.operator("svd", [x], out, full_matrices=bool(full)))
entry("qr")(lambda writer, out, x, *, full: writer.operator("qr", [x], out, mode="complete" if full else "reduced"))
entry("lu")(lambda writer, out, x, *, pivot: writer.operator("lu", [x], out, pivot=True) if pivot else None)


def _unscaled(axis: int, forward: bool) -> dict[str, Any]:
    return {"axes": i64([axis]), "normalization": "backward" if forward else "forward", "forward": forward}


@entry("fft")
def fft(writer: PirWriter, out: Spec, x: Tensor, *, axis: int, inverse: bool) -> Tensor:
    return writer.operator("fft_c2c", [x], out, **_unscaled(axis, not inverse))


@entry("rfft")
def rfft(writer: PirWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    return writer.operator("fft_r2c", [x], out, onesided=True, **_unscaled(axis, True))


@entry("irfft")
def irfft(writer: PirWriter, out: Spec, x: Tensor, *, axis: int, length: Dim) -> Tensor | None:
    is_usual = length == 2 * (x.dims[axis] - 1)
    if not is_usual and not sym.all_known(length):
        return None
    return writer.operator("fft_c2r", [x], out, last_dim_size=i64(0 if is_usual else length), **_unscaled(axis, False))


@entry("best_tags")
def best_tags(
    writer: PirWriter, out: Specs, scores: Tensor, transitions: Tensor, lengths: Tensor, *, with_ends: bool
) -> Any:
    operands = [scores, transitions, ops.cast(lengths, dtypes.int64)]
    return writer.operator("viterbi_decode", operands, out, include_bos_eos_tag=bool(with_ends))


entry("nms")(lambda writer, out, boxes, *, threshold: writer.operator("nms", [boxes], out, threshold=float(threshold)))


def _suppression(min_score: float, candidates: int, keep: int, background: int, extra: int) -> dict[str, Any]:
    counts = {"nms_top_k": candidates, "keep_top_k": keep, "background_label": background}
    return {"score_threshold": float(min_score), "normalized": not extra, **counts}


@entry("multiclass_nms")
def multiclass_nms(writer: PirWriter, out: Specs, *inputs: Tensor, threshold: float, eta: float, **shared: Any) -> Any:
    attrs = {"nms_threshold": float(threshold), "nms_eta": float(eta), **_suppression(**shared)}
    return writer.operator("multiclass_nms3", [*inputs, None][:3], out, **attrs)


@entry("matrix_nms")
def matrix_nms(
    writer: PirWriter, out: Specs, *inputs: Tensor, min_final_score: float, sigma: float | None, **shared: Any
) -> Any:
    attrs = {"use_gaussian": sigma is not None, "gaussian_sigma": float(sigma or 0), **_suppression(**shared)}
    return writer.operator("matrix_nms", inputs, out, post_threshold=float(min_final_score), **attrs)


@entry("generate_proposals")
def generate_proposals(writer: PirWriter, out: Specs, *inputs: Tensor, **attrs: Any) -> Any:
    return writer.operator(
        "generate_proposals",
        inputs,
        out,
        pre_nms_top_n=attrs["candidates"],
        post_nms_top_n=attrs["keep"],
        nms_thresh=float(attrs["threshold"]),
        min_size=float(attrs["min_size"]),
        eta=float(attrs["eta"]),
        pixel_offset=bool(attrs["extra"]),
    )


@entry("distribute_proposals")
def distribute_proposals(
    writer: PirWriter, out: Specs, boxes: Tensor, counts: Tensor, *, levels: int, first_side: float, extra: int
) -> Any:
    side, denominator = float(first_side).as_integer_ratio()  # the file has a whole side at some higher level
    parts, numbers, places = writer.operator(
        "distribute_fpn_proposals",
        [boxes, ops.cast(counts, dtypes.int32)],
        (list(out[:levels]), list(out[levels:-1]), out[-1]),
        min_level=1,
        max_level=levels,
        refer_level=denominator.bit_length(),
        refer_scale=side,
        pixel_offset=bool(extra),
    )
    return *parts, *numbers, places


def _regions(x: Tensor, boxes: Tensor, counts: Tensor) -> list[Tensor]:
    return [x, boxes, ops.cast(counts, dtypes.int32)]


def _bins(bins: Dims, scale: float) -> dict[str, Any]:
    return {"pooled_height": bins[0], "pooled_width": bins[1], "spatial_scale": float(scale)}


@entry("roi_mean")
def roi_mean(
    writer: PirWriter, out: Spec, x: Tensor, *regions: Tensor, bins: Dims, scale: float, **sampling: Any
) -> Any:
    if sampling:
        attrs = {"sampling_ratio": sampling["samples"] or -1, "aligned": sampling["aligned"], **_bins(bins, scale)}
        return writer.operator("roi_align", _regions(x, *regions), out, **attrs)
    batch, channels, *space = x.dims  # Paddle gives each bin a channel of its own
    area = bins[0] * bins[1]
    x = ops.reshape(ops.broadcast_to(ops.unsqueeze(x, 2), (batch, channels, area, *space)), (batch, -1, *space))
    return writer.operator(
        "psroi_pool", _regions(x, *regions), out, output_channels=int(channels), **_bins(bins, scale)
    )


@entry("roi_argmax")
def roi_argmax(
    writer: PirWriter, out: Spec, x: Tensor, boxes: Tensor, counts: Tensor, *, bins: Dims, scale: float
) -> Any:
    """Paddle's places are within one channel of one image."""
    operands = _regions(ops.detach(x), boxes, counts)
    _, places = writer.operator("roi_pool", operands, (Spec(out.dims, x.dtype), out), **_bins(bins, scale))
    ends = ops.unsqueeze(cumsum(ops.cast(counts, dtypes.int64), axis=0), 1)
    images = ops.reduce_sum(ops.cast(ops.iota(out.dims[0], dtypes.int64) >= ends, dtypes.int64), 0)
    planes = ops.unsqueeze(images, 1) * ops.scalar(x.dims[1], dtypes.int64) + ops.iota(x.dims[1], dtypes.int64)
    firsts = ops.reshape(planes * ops.scalar(x.dims[2] * x.dims[3], dtypes.int64), (*out.dims[:2], 1, 1))
    return ops.where(places < 0, places, places + firsts)
