"""Losses as layers."""

from __future__ import annotations

import itertools
from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle._arguments import aliases, checked_choice
from paddle.nn import functional as F
from paddle.nn.functional.classification import REDUCTIONS
from paddle.nn.layer._function_layer import FunctionLayer
from paddle.nn.layer.layers import Layer


class _Loss(FunctionLayer):
    _shown = ()

    def __init__(self, function: Any, /, **options: Any) -> None:
        choices = (*REDUCTIONS, "batchmean") if function is F.kl_div else REDUCTIONS
        checked_choice(type(self).__name__, "reduction", options["reduction"], choices)
        super().__init__(function, **options)

    @aliases(target="label")
    def forward(self, input: Tensor, label: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(input, label, **self._options())


class CrossEntropyLoss(_Loss):
    """Applies `functional.cross_entropy`.

    Args:
        weight: A factor for each class.
        ignore_index: A label whose rows cost nothing.
        reduction: "mean", "sum" or "none".
        soft_label: Whether the labels are probabilities.
        axis: The axis that holds the classes.
        use_softmax: If false, the scores are probabilities already.
        label_smoothing: The share of each label that is spread over all classes.

    >>> round(paddle.nn.CrossEntropyLoss()(paddle.zeros([1, 2]), paddle.to_tensor([1])).item(), 3)
    0.693
    """

    def __init__(
        self,
        weight: Any = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        soft_label: bool = False,
        axis: int = -1,
        use_softmax: bool = True,
        label_smoothing: float = 0.0,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.cross_entropy,
            weight=weight,
            ignore_index=ignore_index,
            reduction=reduction,
            soft_label=soft_label,
            axis=axis,
            use_softmax=use_softmax,
            label_smoothing=label_smoothing,
            name=name,
        )


class NLLLoss(_Loss):
    """Applies `functional.nll_loss`."""

    def __init__(
        self, weight: Any = None, ignore_index: int = -100, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(F.nll_loss, weight=weight, ignore_index=ignore_index, reduction=reduction, name=name)


class MSELoss(_Loss):
    """Applies `functional.mse_loss`.

    Args:
        reduction: "mean", "sum" or "none".

    >>> paddle.nn.MSELoss()(paddle.to_tensor([1.0, 3.0]), paddle.zeros([2])).item()
    5.0
    """

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__(F.mse_loss, reduction=reduction)


class L1Loss(_Loss):
    """Applies `functional.l1_loss`."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.l1_loss, reduction=reduction, name=name)


class SmoothL1Loss(_Loss):
    """Applies `functional.smooth_l1_loss`."""

    def __init__(
        self, reduction: str = "mean", delta: float = 1.0, is_huber: bool = True, name: str | None = None
    ) -> None:
        super().__init__(F.smooth_l1_loss, reduction=reduction, delta=delta, is_huber=is_huber, name=name)


class BCELoss(_Loss):
    """Applies `functional.binary_cross_entropy`."""

    def __init__(self, weight: Any = None, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.binary_cross_entropy, weight=weight, reduction=reduction, name=name)


class BCEWithLogitsLoss(_Loss):
    """Applies `functional.binary_cross_entropy_with_logits`."""

    def __init__(
        self, weight: Any = None, reduction: str = "mean", pos_weight: Any = None, name: str | None = None
    ) -> None:
        super().__init__(
            F.binary_cross_entropy_with_logits, weight=weight, reduction=reduction, pos_weight=pos_weight, name=name
        )

    def forward(self, logit: Tensor, label: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(logit, label, **self._options())


class KLDivLoss(_Loss):
    """Applies `functional.kl_div`."""

    def __init__(self, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(F.kl_div, reduction=reduction, log_target=log_target)


class CTCLoss(_Loss):
    """Applies `functional.ctc_loss`."""

    def __init__(self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False) -> None:
        super().__init__(F.ctc_loss, blank=blank, reduction=reduction, zero_infinity=zero_infinity)

    def forward(  # type: ignore[override]
        self,
        log_probs: Tensor,
        labels: Tensor,
        input_lengths: Tensor,
        label_lengths: Tensor,
        norm_by_times: bool = False,
    ) -> Tensor:
        return self._function(
            log_probs, labels, input_lengths, label_lengths, norm_by_times=norm_by_times, **self._options()
        )


class RNNTLoss(_Loss):
    """Applies `functional.rnnt_loss`."""

    def __init__(
        self, blank: int = 0, fastemit_lambda: float = 0.001, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(F.rnnt_loss, blank=blank, fastemit_lambda=fastemit_lambda, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor, input_lengths: Tensor, label_lengths: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(input, label, input_lengths, label_lengths, **self._options())


class CosineEmbeddingLoss(_Loss):
    """Applies `functional.cosine_embedding_loss`."""

    def __init__(self, margin: float = 0, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.cosine_embedding_loss, margin=margin, reduction=reduction, name=name)

    def forward(self, input1: Tensor, input2: Tensor, label: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(input1, input2, label, **self._options())


class GaussianNLLLoss(_Loss):
    """Applies `functional.gaussian_nll_loss`."""

    def __init__(
        self, full: bool = False, epsilon: float = 1e-06, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(F.gaussian_nll_loss, full=full, epsilon=epsilon, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor, variance: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(input, label, variance, **self._options())


class PoissonNLLLoss(_Loss):
    """Applies `functional.poisson_nll_loss`."""

    def __init__(
        self,
        log_input: bool = True,
        full: bool = False,
        epsilon: float = 1e-08,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.poisson_nll_loss, log_input=log_input, full=full, epsilon=epsilon, reduction=reduction, name=name
        )


class HingeEmbeddingLoss(_Loss):
    """Applies `functional.hinge_embedding_loss`."""

    def __init__(self, margin: float = 1.0, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.hinge_embedding_loss, margin=margin, reduction=reduction, name=name)


class MarginRankingLoss(_Loss):
    """Applies `functional.margin_ranking_loss`."""

    def __init__(self, margin: float = 0.0, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.margin_ranking_loss, margin=margin, reduction=reduction, name=name)

    def forward(self, input: Tensor, other: Tensor, label: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(input, other, label, **self._options())


class MultiLabelMarginLoss(_Loss):
    """Applies `functional.multi_label_margin_loss`."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.multi_label_margin_loss, reduction=reduction, name=name)


class MultiLabelSoftMarginLoss(_Loss):
    """Applies `functional.multi_label_soft_margin_loss`."""

    def __init__(self, weight: Any = None, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.multi_label_soft_margin_loss, weight=weight, reduction=reduction, name=name)


class MultiMarginLoss(_Loss):
    """Applies `functional.multi_margin_loss`."""

    def __init__(
        self, p: int = 1, margin: float = 1.0, weight: Any = None, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(F.multi_margin_loss, p=p, margin=margin, weight=weight, reduction=reduction, name=name)


class SoftMarginLoss(_Loss):
    """Applies `functional.soft_margin_loss`."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(F.soft_margin_loss, reduction=reduction, name=name)


class TripletMarginLoss(_Loss):
    """Applies `functional.triplet_margin_loss`."""

    def __init__(
        self,
        margin: float = 1.0,
        p: float = 2.0,
        epsilon: float = 1e-06,
        swap: bool = False,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.triplet_margin_loss, margin=margin, p=p, epsilon=epsilon, swap=swap, reduction=reduction, name=name
        )

    def forward(self, input: Tensor, positive: Tensor, negative: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(input, positive, negative, **self._options())


class TripletMarginWithDistanceLoss(_Loss):
    """Applies `functional.triplet_margin_with_distance_loss`."""

    def __init__(
        self,
        distance_function: Any = None,
        margin: float = 1.0,
        swap: bool = False,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.triplet_margin_with_distance_loss,
            distance_function=distance_function,
            margin=margin,
            swap=swap,
            reduction=reduction,
            name=name,
        )

    def forward(self, input: Tensor, positive: Tensor, negative: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(input, positive, negative, **self._options())


class HSigmoidLoss(Layer):
    """A learned binary tree over the classes, and the loss of each label's path through it."""

    def __init__(
        self,
        feature_size: int,
        num_classes: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        is_custom: bool = False,
        is_sparse: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        if num_classes < 2 and not is_custom:
            raise ValueError(f"HSigmoidLoss: the default tree needs at least two classes, not {num_classes}")
        self._feature_size, self._num_classes, self._is_custom = feature_size, num_classes, is_custom
        nodes = num_classes if is_custom else num_classes - 1
        self.weight = self.create_parameter([nodes, feature_size], weight_attr)
        self.bias = self.create_parameter([nodes, 1], bias_attr, is_bias=True)

    def forward(self, input: Tensor, label: Tensor, path_table: Any = None, path_code: Any = None) -> Tensor:
        return F.hsigmoid_loss(input, label, self._num_classes, self.weight, self.bias, path_table, path_code)


class AdaptiveLogSoftmaxWithLoss(Layer):
    """A softmax over many classes, in which the rarer ones share smaller clusters."""

    def __init__(
        self,
        in_features: int,
        n_classes: int,
        cutoffs: Any,
        weight_attr: Any = None,
        bias_attr: Any = None,
        div_value: float = 4.0,
        head_bias: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        cutoffs = list(cutoffs)
        if not cutoffs or cutoffs != sorted({int(at) for at in cutoffs}) or cutoffs[0] < 1 or cutoffs[-1] >= n_classes:
            raise ValueError(f"the cutoffs {cutoffs} must be rising integers from 1 to {n_classes - 1}")
        self.in_features, self.n_classes, self.div_value = in_features, n_classes, div_value
        self.cutoffs, self.shortlist_size, self.n_clusters = [*cutoffs, n_classes], cutoffs[0], len(cutoffs)
        self.head_size, self.is_head_bias = cutoffs[0] + len(cutoffs), head_bias
        self.head_weight = self.create_parameter([in_features, self.head_size], weight_attr)
        self.head_bias = self.create_parameter([self.head_size], bias_attr if head_bias else False, is_bias=True)
        self.tail_weights = []
        for level, (low, high) in enumerate(itertools.pairwise(self.cutoffs), 1):
            width = int(in_features // div_value**level)
            shapes = [in_features, width], [width, high - low]
            self.tail_weights.append([self.create_parameter(shape, weight_attr) for shape in shapes])
            for at, weight in enumerate(self.tail_weights[-1]):  # registered, so that they are trained and saved
                self.add_parameter(f"tail_weight_{level - 1}_{at}", weight)

    def forward(self, input: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        return F.adaptive_log_softmax_with_loss(
            input, label, self.head_weight, self.tail_weights, self.cutoffs, self.head_bias
        )

    def log_prob(self, input: Tensor) -> Tensor:
        """The log-probability of every class."""
        head = F.log_softmax(F.linear(input, self.head_weight, self.head_bias))
        parts = [ops.narrow(head, 1, 0, self.shortlist_size)]
        for at, (down, up) in enumerate(self.tail_weights, self.shortlist_size):
            parts.append(F.log_softmax(F.linear(F.linear(input, down), up)) + ops.narrow(head, 1, at, 1))
        return ops.concat(parts, 1)

    def predict(self, input: Tensor) -> Tensor:
        """The likeliest class of each row."""
        return ops.argmax(self.log_prob(input), axis=1)
