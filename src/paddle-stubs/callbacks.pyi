# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle.callbacks as _paddle_callbacks
import typing as _t

class Callback:
    """Override the events that matter. `model` is the Model, and `params` has its epochs, steps and metrics."""
    model: _t.Any
    params: _t.Any
    def set_params(self, params: _b.dict[_b.str, _t.Any]) -> None: ...
    def set_model(self, model: _t.Any) -> None: ...
    def on_train_begin(self, logs: _t.Any = None) -> None:
        """Called when a run begins or ends."""
    def on_train_end(self, logs: _t.Any = None) -> None:
        """Called when a run begins or ends."""
    def on_eval_begin(self, logs: _t.Any = None) -> None:
        """Called when a run begins or ends."""
    def on_eval_end(self, logs: _t.Any = None) -> None:
        """Called when a run begins or ends."""
    def on_predict_begin(self, logs: _t.Any = None) -> None:
        """Called when a run begins or ends."""
    def on_predict_end(self, logs: _t.Any = None) -> None:
        """Called when a run begins or ends."""
    def on_epoch_begin(self, epoch: _b.int, logs: _t.Any = None) -> None:
        """Called when an epoch begins or ends."""
    def on_epoch_end(self, epoch: _b.int, logs: _t.Any = None) -> None:
        """Called when an epoch begins or ends."""
    def on_train_batch_begin(self, step: _b.int, logs: _t.Any = None) -> None:
        """Called when a batch begins or ends."""
    def on_train_batch_end(self, step: _b.int, logs: _t.Any = None) -> None:
        """Called when a batch begins or ends."""
    def on_eval_batch_begin(self, step: _b.int, logs: _t.Any = None) -> None:
        """Called when a batch begins or ends."""
    def on_eval_batch_end(self, step: _b.int, logs: _t.Any = None) -> None:
        """Called when a batch begins or ends."""
    def on_predict_batch_begin(self, step: _b.int, logs: _t.Any = None) -> None:
        """Called when a batch begins or ends."""
    def on_predict_batch_end(self, step: _b.int, logs: _t.Any = None) -> None:
        """Called when a batch begins or ends."""
class EarlyStopping(_paddle_callbacks.Callback):
    """Ends training after `patience` evaluations without improvement, and saves the best model as "best_model"."""
    def __init__(self, monitor: _b.str = 'loss', mode: _b.str = 'auto', patience: _b.int = 0, verbose: _b.int = 1, min_delta: _b.float = 0, baseline: _b.float | None = None, save_best_model: _b.bool = True) -> None: ...
    def on_train_begin(self, logs: _t.Any = None) -> None: ...
    def on_eval_end(self, logs: _t.Any = None) -> None: ...
    baseline: _t.Any
    best_value: _t.Any
    save_best_model: _t.Any
    save_dir: _t.Any
    stop_training: _t.Any
    stopped_epoch: _t.Any
    wait_epoch: _t.Any
class LRScheduler(_paddle_callbacks.Callback):
    """Steps the optimizer's scheduler after each batch, or after each epoch."""
    def __init__(self, by_step: _b.bool = True, by_epoch: _b.bool = False) -> None: ...
    def on_epoch_end(self, epoch: _b.int, logs: _t.Any = None) -> None: ...
    def on_train_batch_end(self, step: _b.int, logs: _t.Any = None) -> None: ...
    by_epoch: _t.Any
    by_step: _t.Any
class ModelCheckpoint(_paddle_callbacks.Callback):
    """Saves into `save_dir` every `save_freq` epochs, under the epoch's number, and at the end as "final"."""
    def __init__(self, save_freq: _b.int = 1, save_dir: _b.str | None = None) -> None: ...
    def on_epoch_end(self, epoch: _b.int, logs: _t.Any = None) -> None: ...
    def on_train_end(self, logs: _t.Any = None) -> None: ...
    save_dir: _t.Any
    save_freq: _t.Any
class ProgBarLogger(_paddle_callbacks.Callback):
    """Shows the loss and the metrics: not at all (0), in a bar (1), or in a line every `log_freq` steps (2)."""
    def __init__(self, log_freq: _b.int = 1, verbose: _b.int = 2) -> None: ...
    def on_train_batch_end(self, step: _b.int, logs: _t.Any = None) -> None: ...
    def on_eval_end(self, logs: _t.Any = None) -> None: ...
    def on_eval_batch_end(self, step: _b.int, logs: _t.Any = None) -> None: ...
    def on_predict_batch_end(self, step: _b.int, logs: _t.Any = None) -> None: ...
    def on_predict_end(self, logs: _t.Any = None) -> None: ...
    def on_epoch_begin(self, epoch: _b.int, logs: _t.Any = None) -> None: ...
    def on_epoch_end(self, epoch: _b.int, logs: _t.Any = None) -> None: ...
    def on_eval_begin(self, logs: _t.Any = None) -> None: ...
    def on_predict_begin(self, logs: _t.Any = None) -> None: ...
    log_freq: _t.Any
    verbose: _t.Any
class ReduceLROnPlateau(_paddle_callbacks.Callback):
    """Multiplies a constant learning rate by `factor` after `patience` evaluations without improvement."""
    def __init__(self, monitor: _b.str = 'loss', factor: _b.float = ..., patience: _b.int = 10, verbose: _b.int = 1, mode: _b.str = 'auto', min_delta: _b.float = ..., cooldown: _b.int = 0, min_lr: _b.float = 0) -> None: ...
    def on_train_begin(self, logs: _t.Any = None) -> None: ...
    def on_eval_end(self, logs: _t.Any = None) -> None: ...
    best_value: _t.Any
    cooldown: _t.Any
    cooldown_counter: _t.Any
    factor: _t.Any
    min_lr: _t.Any
    wait_epoch: _t.Any
