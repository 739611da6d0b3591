"""Linear maps, embeddings, dropout, padding, resizing and reshaping as layers."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from paddle._arguments import aliases
from paddle.nn import functional as F
from paddle.nn.functional._options import is_listed
from paddle.nn.layer._function_layer import FunctionLayer, TakesInput, settings
from paddle.nn.layer.layers import Layer


class Identity(Layer):
    """Gives back its input, whatever it was made with."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Linear(Layer):
    """`input @ weight + bias`, with a weight of shape (in_features, out_features).

    Args:
        in_features: The size of the input's last axis.
        out_features: That of the output's. Other axes are kept.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.

    >>> paddle.nn.Linear(3, 5)(paddle.ones([2, 7, 3])).shape
    paddle.Size([2, 7, 5])
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=paddle.get_default_dtype())
        self._weight_attr, self._bias_attr, self.name = weight_attr, bias_attr, name
        self.weight = self.create_parameter([in_features, out_features], weight_attr)
        self.bias = self.create_parameter([out_features], bias_attr, is_bias=True)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return settings(
            in_features=self.weight.dims[0], out_features=self.weight.dims[1], dtype=self._dtype, name=self.name
        )


class Bilinear(Layer):
    """A learned bilinear form of two rows, for each output."""

    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=paddle.get_default_dtype())
        self._weight_attr, self._bias_attr, self._name = weight_attr, bias_attr, name
        self._in1_features, self._in2_features, self._out_features = in1_features, in2_features, out_features
        self.weight = self.create_parameter([out_features, in1_features, in2_features], weight_attr)
        self.bias = self.create_parameter([1, out_features], bias_attr, is_bias=True)

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return F.bilinear(x1, x2, self.weight, self.bias)

    def extra_repr(self) -> str:
        shown = {key: getattr(self, f"_{key}") for key in ("in1_features", "in2_features", "out_features", "dtype")}
        return settings(**shown, name=self._name)


class Embedding(Layer):
    """A learned row for each index. The row at `padding_idx` is zero, and learns nothing.

    Args:
        num_embeddings: The number of rows. Indices are below it.
        embedding_dim: The length of a row, which becomes the output's last axis.
        padding_idx: An index whose row reads as zeros.
        max_norm: Rows with a larger norm, of the order `norm_type`, are scaled down to it.
        scale_grad_by_freq: Whether a row's gradient is divided by the number of its uses.
        sparse: Whether an optimizer may update only the rows that were used.
        device: Where it is made. By default, on the current device.
        dtype: The type of the parameters.
        weight_attr: A `ParamAttr` or an initializer for the weight.

    >>> paddle.nn.Embedding(10, 4)(paddle.to_tensor([[1, 2, 3]])).shape
    paddle.Size([1, 3, 4])
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        *,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__()
        if num_embeddings <= 0 or embedding_dim <= 0:
            raise ValueError(f"Embedding: the sizes {num_embeddings} and {embedding_dim} must be positive")
        if padding_idx is not None and not -num_embeddings <= padding_idx < num_embeddings:
            raise ValueError(f"Embedding: padding_idx {padding_idx} names none of the {num_embeddings} rows")
        self._num_embeddings, self._embedding_dim, self._padding_idx = num_embeddings, embedding_dim, padding_idx
        self._max_norm, self._norm_type, self._scale_grad_by_freq = max_norm, norm_type, scale_grad_by_freq
        self._sparse, self._weight_attr, self._name = sparse, weight_attr, name
        self._size = [num_embeddings, embedding_dim]
        if _weight is not None and list(_weight.dims) != self._size:
            raise AssertionError(f"Embedding: the given weight {_weight.spec} must have the shape {self._size}")
        if _weight is None:
            self.weight = self.create_parameter(self._size, weight_attr, dtype, device=device)
            if padding_idx is not None:
                with grad_mode(False):
                    self.weight[padding_idx] = 0
        else:
            self.weight = _weight
        if _freeze or _weight is not None:
            self.weight.stop_gradient = _freeze
        if sparse:
            self.weight.has_sparse_gradient = True  # from the start, so that all ranks agree on it

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        options = self._max_norm, self._norm_type, self._sparse, self._scale_grad_by_freq
        return F.embedding(x, self.weight, self._padding_idx, *options)

    def extra_repr(self) -> str:
        shown = {} if self._padding_idx is None else {"padding_idx": self._padding_idx}
        shown |= {"sparse": self._sparse, "scale_grad_by_freq": self._scale_grad_by_freq}
        return settings(*self._size, **shown, name=self._name)


class _Dropout(FunctionLayer):
    def forward(self, input: Tensor) -> Tensor:
        return self._function(input, **self._options(), training=self.training)


class Dropout(_Dropout):
    """Applies `functional.dropout`.

    After `eval()` it drops nothing.

    Args:
        p: The chance that an element is dropped.
        inplace: Whether the result is left in the input.
        axis: If given, there is one draw for each place along these axes.
        mode: "upscale_in_train" or "downscale_in_infer".

    >>> layer = paddle.nn.Dropout(0.5)
    >>> _ = layer.eval()
    >>> layer(paddle.ones([2])).tolist()
    [1.0, 1.0]
    """

    def __init__(
        self,
        p: float = 0.5,
        inplace: bool = False,
        axis: Any = None,
        mode: str = "upscale_in_train",
        name: str | None = None,
    ) -> None:
        super().__init__(F.dropout, p=p, axis=axis, mode=mode, inplace=inplace, name=name)


class Dropout2D(_Dropout):
    """Applies `functional.dropout2d`."""

    def __init__(self, p: float = 0.5, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(F.dropout2d, p=p, data_format=data_format, name=name)


class Dropout3D(_Dropout):
    """Applies `functional.dropout3d`."""

    def __init__(self, p: float = 0.5, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(F.dropout3d, p=p, data_format=data_format, name=name)


class AlphaDropout(_Dropout):
    """Applies `functional.alpha_dropout`."""

    def __init__(self, p: float = 0.5, name: str | None = None) -> None:
        super().__init__(F.alpha_dropout, p=p, name=name)


class FeatureAlphaDropout(_Dropout):
    """Applies `functional.feature_alpha_dropout`."""

    def __init__(self, p: float = 0.5, name: str | None = None) -> None:
        super().__init__(F.feature_alpha_dropout, p=p, name=name)


class _Reshape(FunctionLayer):
    def forward(self, input: Tensor) -> Tensor:
        return self._function(input, **self._options())


class Flatten(_Reshape):
    """Merges the axes from `start_axis` to `stop_axis`.

    Args:
        start_axis, stop_axis: Both are included. By default the batch stays apart.

    >>> paddle.nn.Flatten()(paddle.ones([2, 3, 4])).shape
    paddle.Size([2, 12])
    """

    _shown = ()

    def __init__(self, start_axis: int = 1, stop_axis: int = -1) -> None:
        super().__init__(paddle.flatten, start_axis=start_axis, stop_axis=stop_axis)


class Unflatten(_Reshape):
    """Splits one axis into several."""

    def __init__(self, axis: int, shape: Any, name: str | None = None) -> None:
        super().__init__(paddle.unflatten, axis=axis, shape=shape, name=name)


class _Resize(TakesInput):
    def extra_repr(self) -> str:
        shown = self._options()
        for key in ("size" if self.size is None else "scale_factor", "recompute_scale_factor"):
            shown.pop(key, None)
        return settings(**shown, name=self.name)


class Upsample(_Resize):
    """Applies `functional.interpolate`.

    Args:
        size: The new sizes of space.
        scale_factor: A factor, or one for each axis of space, in the place of `size`.
        mode: "nearest", "linear", "bilinear", "trilinear", "bicubic" or "area".
        align_corners: Whether the centres of the outer pixels keep their places.
        align_mode: With 1 and no `align_corners`, linear modes measure from the first pixel and not from its edge.
        data_format: Where the channels are. By default they follow the batch.

    >>> paddle.nn.Upsample(scale_factor=2, mode="bilinear")(paddle.ones([1, 3, 4, 4])).shape
    paddle.Size([1, 3, 8, 8])
    """

    def __init__(
        self,
        size: Any = None,
        scale_factor: Any = None,
        mode: str = "nearest",
        align_corners: bool = False,
        align_mode: int = 0,
        data_format: Any = None,
        recompute_scale_factor: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.interpolate,
            size=size,
            scale_factor=scale_factor,
            mode=mode,
            align_corners=align_corners,
            align_mode=align_mode,
            data_format=data_format,
            recompute_scale_factor=recompute_scale_factor,
            name=name,
        )


class UpsamplingNearest2D(_Resize):
    """Resizes images by repeating pixels."""

    def __init__(
        self, size: Any = None, scale_factor: Any = None, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__(F.interpolate, size=size, scale_factor=scale_factor, data_format=data_format, name=name)


class UpsamplingBilinear2D(_Resize):
    """Resizes images linearly, with their corners aligned."""

    def __init__(
        self, size: Any = None, scale_factor: Any = None, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__(F.interpolate, size=size, scale_factor=scale_factor, data_format=data_format, name=name)

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return F.interpolate(x, mode="bilinear", align_corners=True, **self._options())


class _Patches(FunctionLayer):
    def extra_repr(self) -> str:
        shown = {key: getattr(self, f"{key}s") for key in ("kernel_size", "dilation", "padding", "stride")}
        return settings(**shown, name=self.name)


class Unfold(_Patches):
    """Applies `functional.unfold`."""

    def __init__(
        self, kernel_sizes: Any, dilations: Any = 1, paddings: Any = 0, strides: Any = 1, name: str | None = None
    ) -> None:
        super().__init__(
            F.unfold, kernel_sizes=kernel_sizes, dilations=dilations, paddings=paddings, strides=strides, name=name
        )


class Fold(_Patches):
    """Applies `functional.fold`."""

    @aliases(
        output_size="output_sizes",
        kernel_size="kernel_sizes",
        stride="strides",
        padding="paddings",
        dilation="dilations",
    )
    def __init__(
        self,
        output_sizes: Any,
        kernel_sizes: Any,
        dilations: Any = 1,
        paddings: Any = 0,
        strides: Any = 1,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.fold,
            output_sizes=output_sizes,
            kernel_sizes=kernel_sizes,
            dilations=dilations,
            paddings=paddings,
            strides=strides,
            name=name,
        )


class CosineSimilarity(FunctionLayer):
    """Applies `functional.cosine_similarity`."""

    @aliases(dim="axis")
    def __init__(self, axis: int = 1, eps: float = 1e-08) -> None:
        super().__init__(F.cosine_similarity, _axis=axis, _eps=eps)

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(x1, x2, **self._options())


class _PadnD(Layer):
    def __init__(self, rank: int, padding: Any, mode: str, value: float, data_format: str, name: str | None) -> None:
        super().__init__()
        self.padding = padding if is_listed(padding) else [padding] * (2 * rank)
        self.value, self._mode, self._data_format, self._name = value, mode, data_format, name

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return F.pad(x, self.padding, self._mode, self.value, self._data_format)

    def extra_repr(self) -> str:
        shown = {"padding": self.padding, "mode": self._mode, "value": self.value, "data_format": self._data_format}
        return settings(**shown, name=self._name)


class Pad1D(_PadnD):
    """Pads sequences, last axis first."""

    def __init__(
        self,
        padding: Any,
        mode: str = "constant",
        value: float = 0.0,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        super().__init__(1, padding, mode, value, data_format, name)


class ConstantPad1D(Pad1D):
    """Pads sequences with a number."""

    def __init__(self, padding: Any, value: float, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "constant", value, data_format, name)


class ZeroPad1D(Pad1D):
    """Pads sequences with zeros."""

    def __init__(self, padding: Any, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "constant", 0.0, data_format, name)


class ReflectionPad1D(Pad1D):
    """Pads sequences with their mirror image."""

    def __init__(self, padding: Any, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "reflect", 0.0, data_format, name)


class ReplicationPad1D(Pad1D):
    """Pads sequences with their edges."""

    def __init__(self, padding: Any, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "replicate", 0.0, data_format, name)


class CircularPad1D(Pad1D):
    """Pads sequences with their opposite ends."""

    def __init__(self, padding: Any, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "circular", 0.0, data_format, name)


class Pad2D(_PadnD):
    """Pads images, last axis first."""

    def __init__(
        self,
        padding: Any,
        mode: str = "constant",
        value: float = 0.0,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(2, padding, mode, value, data_format, name)


class ConstantPad2D(Pad2D):
    """Pads images with a number."""

    def __init__(self, padding: Any, value: float, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "constant", value, data_format, name)


class ZeroPad2D(Pad2D):
    """Pads images with zeros."""

    def __init__(self, padding: Any, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "constant", 0.0, data_format, name)


class ReflectionPad2D(Pad2D):
    """Pads images with their mirror image."""

    def __init__(self, padding: Any, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "reflect", 0.0, data_format, name)


class ReplicationPad2D(Pad2D):
    """Pads images with their edges."""

    def __init__(self, padding: Any, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "replicate", 0.0, data_format, name)


class CircularPad2D(Pad2D):
    """Pads images with their opposite ends."""

    def __init__(self, padding: Any, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "circular", 0.0, data_format, name)


class Pad3D(_PadnD):
    """Pads volumes, last axis first."""

    def __init__(
        self,
        padding: Any,
        mode: str = "constant",
        value: float = 0.0,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(3, padding, mode, value, data_format, name)


class ConstantPad3D(Pad3D):
    """Pads volumes with a number."""

    def __init__(self, padding: Any, value: float, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "constant", value, data_format, name)


class ZeroPad3D(Pad3D):
    """Pads volumes with zeros."""

    def __init__(self, padding: Any, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "constant", 0.0, data_format, name)


class ReflectionPad3D(Pad3D):
    """Pads volumes with their mirror image."""

    def __init__(self, padding: Any, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "reflect", 0.0, data_format, name)


class ReplicationPad3D(Pad3D):
    """Pads volumes with their edges."""

    def __init__(self, padding: Any, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "replicate", 0.0, data_format, name)


class CircularPad3D(Pad3D):
    """Pads volumes with their opposite ends."""

    def __init__(self, padding: Any, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "circular", 0.0, data_format, name)
