"""Measures of a model's quality that add up over batches."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

import numpy as np

import paddle
from oarlock.core.tensor import Tensor

__all__ = ["Accuracy", "Auc", "Metric", "Precision", "Recall", "accuracy"]


def _array(given: Any, argument: str) -> np.ndarray:
    if not isinstance(given, Tensor | np.ndarray):
        raise ValueError(f"{argument} must be a Tensor or an array, not a {type(given).__name__}")
    return np.asarray(given)


def _binary(preds: Any, labels: Any) -> tuple[np.ndarray, np.ndarray]:
    preds, labels = _array(preds, "preds").reshape(-1), _array(labels, "labels").reshape(-1)
    if preds.size != labels.size:
        raise ValueError(f"there are {preds.size} predictions for {labels.size} labels")
    return preds, labels


class Metric(abc.ABC):
    """`update` takes what `compute` makes of a batch's outputs and labels, and `accumulate` gives the result."""

    def __init__(self) -> None:  # noqa: B027
        pass

    @abc.abstractmethod
    def reset(self) -> None:
        """Forget all batches."""

    @abc.abstractmethod
    def update(self, *args: Any) -> Any:
        """Add a batch."""

    @abc.abstractmethod
    def accumulate(self) -> Any:
        """The result for the batches so far."""

    @abc.abstractmethod
    def name(self) -> Any:
        """The result's name, or a list of them."""

    def compute(self, *args: Any) -> Any:
        """The part of the work that is done on tensors."""
        return args


class Accuracy(Metric):
    """The share of samples whose label is among the k highest scores, for each k in `topk`.

    Args:
        topk: The counts of guesses. There is a result for each.

    >>> metric = paddle.metric.Accuracy()
    >>> _ = metric.update(metric.compute(paddle.to_tensor([[0.1, 0.9], [0.8, 0.2]]), paddle.to_tensor([[1], [1]])))
    >>> float(metric.accumulate())
    0.5
    """

    total: list[float]
    count: list[int]

    def __init__(self, topk: Sequence[int] = (1,), name: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.topk, self.maxk, name = topk, max(topk), name or "acc"
        self._name = [name] if self.maxk == 1 else [f"{name}_top{k}" for k in topk]
        self.reset()

    def compute(self, pred: Tensor, label: Tensor, *args: Any) -> Tensor:  # type: ignore[override]
        """For each sample, whether each of the best guesses is right. Labels are indices, or one-hot."""
        guesses = paddle.topk(pred, min(self.maxk, pred.shape[-1]))[1]
        if label.ndim < pred.ndim:
            label = label.unsqueeze(-1)
        elif label.shape[-1] != 1:
            label = label.argmax(-1, keepdim=True)
        return (guesses == label.astype("int64")).astype("float32")

    def update(self, correct: Any, *args: Any) -> Any:  # type: ignore[override]
        """Add the result of `compute`, and return that batch's accuracy."""
        correct = _array(correct, "correct")
        samples, hits = int(np.prod(correct.shape[:-1])), [float(correct[..., :k].sum()) for k in self.topk]
        self.total = [total + hit for total, hit in zip(self.total, hits)]
        self.count = [count + samples for count in self.count]
        return self._shares(hits, [samples] * len(hits))

    def _shares(self, hits: Sequence[float], counts: Sequence[int]) -> Any:
        shares = [hit / count if count else 0.0 for hit, count in zip(hits, counts)]
        return shares[0] if len(shares) == 1 else shares

    def reset(self) -> None:
        self.total = [0.0] * len(self.topk)
        self.count = [0] * len(self.topk)

    def accumulate(self) -> Any:
        return self._shares(self.total, self.count)

    def name(self) -> list[str]:
        return self._name


class _Counts(Metric):
    """True and false positives and false negatives, of probabilities that count as yes from one half on."""

    def __init__(self, name: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._name = name
        self.reset()

    def reset(self) -> None:
        self.tp = self.fp = self.fn = 0

    def _says_yes(self, preds: np.ndarray) -> np.ndarray:
        return np.floor(preds + 0.5) == 1

    def update(self, preds: Any, labels: Any) -> None:  # type: ignore[override]
        preds, labels = _binary(preds, labels)
        said, truth = self._says_yes(preds), labels == 1
        self.tp += int((said & truth).sum())
        self.fp += int((said & ~truth).sum())
        self.fn += int((~said & truth).sum())

    def name(self) -> str:
        return self._name


class Precision(_Counts):
    """The share of the predicted positives that are positive."""

    def __init__(self, name: str = "precision", *args: Any, **kwargs: Any) -> None:
        super().__init__(name, *args, **kwargs)

    def accumulate(self) -> float:
        return self.tp / (self.tp + self.fp) if self.tp else 0.0


class Recall(_Counts):
    """The share of the positives that are predicted."""

    def __init__(self, name: str = "recall", *args: Any, **kwargs: Any) -> None:
        super().__init__(name, *args, **kwargs)

    def _says_yes(self, preds: np.ndarray) -> np.ndarray:
        return np.rint(preds) == 1  # in Paddle exactly one half is a no here

    def accumulate(self) -> float:
        return self.tp / (self.tp + self.fn) if self.tp else 0.0


class Auc(Metric):
    """The area under the ROC curve, from two-column probabilities sorted into `num_thresholds` bins."""

    def __init__(
        self, curve: str = "ROC", num_thresholds: int = 4095, name: str = "auc", *args: Any, **kwargs: Any
    ) -> None:
        if curve != "ROC":
            raise NotImplementedError(f"Auc: only the ROC curve is supported, not {curve!r}")
        super().__init__(*args, **kwargs)
        self._num_thresholds, self._name = num_thresholds, name
        self.reset()

    def reset(self) -> None:
        self._stat_pos, self._stat_neg = np.zeros((2, self._num_thresholds + 1))

    def update(self, preds: Any, labels: Any) -> None:  # type: ignore[override]
        chances, labels = _binary(_array(preds, "preds")[:, 1], labels)
        if not ((chances >= 0) & (chances <= 1)).all():
            raise ValueError("Auc takes probabilities, which lie between 0 and 1")
        bins = (chances * self._num_thresholds).astype(np.int64)
        np.add.at(self._stat_pos, bins[labels != 0], 1)
        np.add.at(self._stat_neg, bins[labels == 0], 1)

    def accumulate(self) -> float:
        pairs = self._stat_pos.sum() * self._stat_neg.sum()
        negatives_below = np.cumsum(self._stat_neg) - self._stat_neg / 2
        return float(self._stat_pos @ negatives_below / pairs) if pairs else 0.0

    def name(self) -> str:
        return self._name


def accuracy(
    input: Tensor, label: Tensor, k: int = 1, correct: Any = None, total: Any = None, name: str | None = None
) -> Tensor:
    """The share of rows whose label is among the `k` highest scores. `correct` and `total` receive the counts."""
    hits = (paddle.topk(input, k)[1] == label.astype("int64").reshape([input.shape[0], 1])).any(-1)
    if correct is not None:
        paddle.assign(hits.sum().astype("int32"), correct)
    if total is not None:
        paddle.assign(paddle.numel(hits).astype("int32"), total)
    return hits.astype("float32").mean()
