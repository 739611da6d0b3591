# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.metric as _paddle_metric
import typing as _t

class Accuracy(_paddle_metric.Metric):
    """The share of samples whose label is among the k highest scores, for each k in `topk`.

    Args:
        topk: The counts of guesses. There is a result for each.

    >>> metric = paddle.metric.Accuracy()
    >>> _ = metric.update(metric.compute(paddle.to_tensor([[0.1, 0.9], [0.8, 0.2]]), paddle.to_tensor([[1], [1]])))
    >>> float(metric.accumulate())
    0.5"""
    def __init__(self, topk: _abc.Sequence[_b.int] = ..., name: _b.str | None = None, *args: _t.Any, **kwargs: _t.Any) -> None: ...
    def compute(self, pred: _paddle.Tensor, label: _paddle.Tensor, *args: _t.Any) -> _paddle.Tensor:
        """For each sample, whether each of the best guesses is right. Labels are indices, or one-hot."""
    def update(self, correct: _t.Any, *args: _t.Any) -> _t.Any:
        """Add the result of `compute`, and return that batch's accuracy."""
    def reset(self) -> None: ...
    def accumulate(self) -> _t.Any: ...
    def name(self) -> _b.list[_b.str]: ...
    count: _t.Any
    maxk: _t.Any
    topk: _t.Any
    total: _t.Any
class Auc(_paddle_metric.Metric):
    """The area under the ROC curve, from two-column probabilities sorted into `num_thresholds` bins."""
    def __init__(self, curve: _b.str = 'ROC', num_thresholds: _b.int = 4095, name: _b.str = 'auc', *args: _t.Any, **kwargs: _t.Any) -> None: ...
    def reset(self) -> None: ...
    def update(self, preds: _t.Any, labels: _t.Any) -> None: ...
    def accumulate(self) -> _b.float: ...
    def name(self) -> _b.str: ...
class Metric:
    """`update` takes what `compute` makes of a batch's outputs and labels, and `accumulate` gives the result."""
    def __init__(self) -> None: ...
    def reset(self) -> None:
        """Forget all batches."""
    def update(self, *args: _t.Any) -> _t.Any:
        """Add a batch."""
    def accumulate(self) -> _t.Any:
        """The result for the batches so far."""
    def name(self) -> _t.Any:
        """The result's name, or a list of them."""
    def compute(self, *args: _t.Any) -> _t.Any:
        """The part of the work that is done on tensors."""
class Precision(_paddle_metric.Metric):
    """The share of the predicted positives that are positive."""
    def __init__(self, name: _b.str = 'precision', *args: _t.Any, **kwargs: _t.Any) -> None: ...
    def reset(self) -> None: ...
    def update(self, preds: _t.Any, labels: _t.Any) -> None: ...
    def name(self) -> _b.str: ...
    def accumulate(self) -> _b.float: ...
    fn: _t.Any
    fp: _t.Any
    tp: _t.Any
class Recall(_paddle_metric.Metric):
    """The share of the positives that are predicted."""
    def __init__(self, name: _b.str = 'recall', *args: _t.Any, **kwargs: _t.Any) -> None: ...
    def reset(self) -> None: ...
    def update(self, preds: _t.Any, labels: _t.Any) -> None: ...
    def name(self) -> _b.str: ...
    def accumulate(self) -> _b.float: ...
    fn: _t.Any
    fp: _t.Any
    tp: _t.Any
def accuracy(input: _paddle.Tensor, label: _paddle.Tensor, k: _b.int = 1, correct: _t.Any = None, total: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """The share of rows whose label is among the `k` highest scores. `correct` and `total` receive the counts."""
