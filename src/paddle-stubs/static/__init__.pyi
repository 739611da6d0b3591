# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.static import amp as amp
from paddle.static import columns as columns
from paddle.static import datasets as datasets
from paddle.static import executor as executor
from paddle.static import feeding as feeding
from paddle.static import generators as generators
from paddle.static import inference_models as inference_models
from paddle.static import input_spec as input_spec
from paddle.static import io as io
from paddle.static import metrics as metrics
from paddle.static import mode as mode
from paddle.static import naming as naming
from paddle.static import nn as nn
from paddle.static import parallel_optimizers as parallel_optimizers
from paddle.static import pipelines as pipelines
from paddle.static import program as program
from paddle.static import recording as recording
from paddle.static import scope as scope
from paddle.static import slot_files as slot_files
from paddle.static import stages as stages
from paddle.static import storing as storing
from paddle.static import testing_form as testing_form
from paddle.static import trainers as trainers
from paddle.static import training as training
from paddle.static import whole_programs as whole_programs
import builtins as _b
import collections.abc as _abc
import numpy as _np
import paddle as _paddle
import paddle.base as _paddle_base
import paddle.decomposition as _paddle_decomposition
import paddle.device as _paddle_device
import paddle.framework as _paddle_framework
import paddle.pir as _paddle_pir
import paddle.static as _paddle_static
import typing as _t

class BuildStrategy:
    """Paddle's switches for its passes. They are kept and have no effect: the compiler decides."""
    ReduceStrategy: _t.Any
    def __getattr__(self, name: _b.str) -> _t.Any: ...
class CompiledProgram:
    """A program with a `BuildStrategy`. Every program is compiled, so it runs as the plain one does."""
    def __init__(self, program_or_graph: _paddle_decomposition.Program, build_strategy: _paddle_static.BuildStrategy | None = None) -> None: ...
class ExecutionStrategy:
    """Paddle's switches for its executor. They are kept and have no effect."""
    num_threads: _t.Any
    num_iteration_per_drop_scope: _t.Any
    num_iteration_per_run: _t.Any
    use_thread_barrier: _t.Any
class Executor:
    """Runs programs on the variables of a scope."""
    def __init__(self, place: _t.Any = None) -> None: ...
    def close(self) -> None:
        """Makes later runs an error."""
    def flush(self) -> None:
        """Each run has finished when it returns, so there is nothing to wait for."""
    def run(self, program: _t.Any = None, feed: _t.Any = None, fetch_list: _t.Any = None, feed_var_name: _b.str = 'feed', fetch_var_name: _b.str = 'fetch', scope: _paddle_static.Scope | None = None, return_numpy: _b.bool = True, use_program_cache: _b.bool = False, use_prune: _b.bool = False) -> _b.list[_t.Any]:
        """Computes `fetch_list` and updates the program's state. Only the inputs that this takes have to be fed.

        With `use_prune`, the optimizer steps only if what its `minimize` returned is among the fetches."""
    def train_from_dataset(self, program: _t.Any = None, dataset: _t.Any = None, scope: _paddle_static.Scope | None = None, thread: _b.int = 0, debug: _b.bool = False, fetch_list: _t.Any = None, fetch_info: _t.Any = None, print_period: _b.int = 100, fetch_handler: _t.Any = None) -> None:
        """Runs the program on each batch of a dataset. Several threads update the same weights without locks."""
    def infer_from_dataset(self, program: _t.Any = None, dataset: _t.Any = None, scope: _paddle_static.Scope | None = None, thread: _b.int = 0, debug: _b.bool = False, fetch_list: _t.Any = None, fetch_info: _t.Any = None, print_period: _b.int = 100, fetch_handler: _t.Any = None) -> None:
        """The same with the program's clone for testing, so no weight changes."""
    args: _t.Any
    place: _t.Any
class ExponentialMovingAverage:
    """Averages of the parameters. With `thres_steps`, the decay is at most (1 + steps) / (10 + steps)."""
    def __init__(self, decay: _b.float = ..., thres_steps: _paddle.Tensor | None = None, name: _b.str | None = None) -> None: ...
    def update(self) -> None:
        """Adds the steps that move the averages."""
    def apply(self, executor: _t.Any, need_restore: _b.bool = True) -> _t.Any:
        """Inside the block the parameters hold their averages, corrected for having started at zero."""
    def restore(self, executor: _t.Any) -> None:
        """Gives the parameters their own values again."""
class InputSpec:
    """The shape, element type and name of an input. A size of None or -1 may differ from call to call.

    Args:
        shape: A size for each axis.
        dtype: The type of the elements.
        stop_gradient: If true, the input needs no gradient.

    >>> paddle.static.InputSpec([None, 3], "float32", "image").shape
    (-1, 3)"""
    def __init__(self, shape: _abc.Sequence[_b.int | None], dtype: _t.Any = 'float32', name: _b.str | None = None, stop_gradient: _b.bool = False) -> None: ...
    @_b.classmethod
    def from_tensor(cls, tensor: _paddle.Tensor, name: _b.str | None = None) -> _paddle_static.InputSpec:
        """The description of a tensor."""
    @_b.classmethod
    def from_numpy(cls, ndarray: _np.ndarray, name: _b.str | None = None) -> _paddle_static.InputSpec:
        """The description of an array."""
    def batch(self, batch_size: _b.int | _abc.Sequence[_b.int]) -> _paddle_static.InputSpec:
        """Puts a size in front of the shape."""
    def unbatch(self) -> _paddle_static.InputSpec:
        """Removes the first size."""
    def symbolic(self) -> _t.Any:
        """The engine's description, with a new symbol for each size that may vary."""
    def admits(self, shape: _abc.Sequence[_t.Any], dtype: _t.Any) -> _b.bool:
        """Whether a tensor of this shape and type fits the description."""
    def __eq__(self, other: _b.object) -> _b.bool: ...
    dtype: _t.Any
    name: _t.Any
    shape: _t.Any
    stop_gradient: _t.Any
class IpuCompiledProgram:
    """What the plug-in compiles a program with."""
class IpuStrategy:
    """The plug-in's settings for compiling a program."""
Operator = _paddle_pir.Operation
Parameter = _paddle_framework.EagerParamBase
def Print(input: _paddle.Tensor, first_n: _b.int = -1, message: _b.str | None = None, summarize: _b.int = 20, print_tensor_name: _b.bool = True, print_tensor_type: _b.bool = True, print_tensor_shape: _b.bool = True, print_tensor_layout: _b.bool = True, print_tensor_lod: _b.bool = True, print_phase: _b.str = 'both') -> _paddle.Tensor:
    """Prints up to `summarize` elements in the first `first_n` runs, and gives `input`. Gradients aren't shown."""
from paddle.decomposition import Program as Program
class Scope:
    """Variables by name. A scope sees those of the one that it was made from."""
    def __init__(self) -> None: ...
    def var(self, name: _b.str) -> _t.Any:
        """This scope's own variable, which is made if need be."""
    def find_var(self, name: _b.str) -> _t.Any: ...
    def initialised(self, name: _b.str) -> _paddle_base.DenseTensor: ...
    def store(self, name: _b.str, array: _np.ndarray) -> None:
        """Takes the array for the value of the variable that `find_var` finds, or of a new one."""
    def new_scope(self) -> _paddle_static.Scope: ...
    def drop_kids(self) -> None:
        """A scope does not hold the ones made from it, so there is nothing to let go of."""
    def erase(self, names: _abc.Sequence[_b.str]) -> None: ...
    def local_var_names(self) -> _b.list[_b.str]: ...
    def size(self) -> _b.int: ...
Value = _paddle_framework.Variable
from paddle.framework import Variable as Variable
class WeightNormParamAttr(_paddle.ParamAttr):
    """A weight that is a direction times a length, with one length along axis `dim`, or one in all for None."""
    def __init__(self, dim: _b.int | None = None, name: _b.str | None = None, initializer: _t.Any = None, learning_rate: _b.float = ..., regularizer: _t.Any = None, trainable: _b.bool = True, do_model_average: _b.bool = False, need_clip: _b.bool = True) -> None: ...
    dim: _t.Any
def accuracy(input: _paddle.Tensor, label: _paddle.Tensor, k: _b.int = 1, correct: _t.Any = None, total: _t.Any = None) -> _paddle.Tensor:
    """The share of the rows whose label is among their `k` highest scores."""
def append_backward(loss: _paddle.Tensor, parameter_list: _t.Any = None, no_grad_set: _t.Any = None, callbacks: _t.Any = None, checkpoints: _t.Any = None, distop_context: _t.Any = None) -> _t.Any:
    """Adds the backward pass, and gives each trainable parameter that the loss depends on with its gradient.

    `checkpoints` has no effect: the one graph keeps each value no longer than it is needed."""
def auc(input: _paddle.Tensor, label: _paddle.Tensor, curve: _b.str = 'ROC', num_thresholds: _b.int = 4095, topk: _b.int = 1, slide_steps: _b.int = 1, ins_tag_weight: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _b.list[_paddle.Tensor]]:
    """The area under the ROC curve of all runs so far and of the last `slide_steps`, and the variables that count."""
def cpu_places(device_count: _b.int | None = None) -> _b.list[_paddle.CPUPlace]:
    """`device_count` CPU places; by default as many as the variable CPU_NUM says, or one."""
def create_global_var(shape: _abc.Sequence[_b.int], value: _b.float, dtype: _t.Any, persistable: _b.bool = False, force_cpu: _b.bool = False, name: _b.str | None = None) -> _paddle.Tensor:
    """A variable that starts at `value`, and keeps what a run writes to it.

    Only a `persistable` one lives in the scope, is set by the startup program, and is saved."""
from paddle import create_parameter as create_parameter
def ctr_metric_bundle(input: _paddle.Tensor, label: _paddle.Tensor, ins_tag_weight: _paddle.Tensor | None = None) -> _b.tuple[_paddle.Tensor, ...]:
    """Six sums over all runs so far: of squared and absolute errors, `input`, its sigmoid, `label`, and the rows.

    The first element of `ins_tag_weight` multiplies what a run adds to the fourth and the last."""
def cuda_places(device_ids: _t.Any = None) -> _b.list[_paddle_device.Place]:
    """The GPUs of the given numbers; by default those in FLAGS_selected_gpus, or all."""
def data(name: _b.str, shape: _abc.Sequence[_b.int | None], dtype: _t.Any = None, lod_level: _b.int = 0) -> _paddle.Tensor:
    """An input of the program, which `Executor.run` is fed under this name. A size of None or -1 may vary."""
def default_main_program() -> _paddle_decomposition.Program:
    """The program that calls are recorded in."""
def default_startup_program() -> _paddle_decomposition.Program:
    """The program that gives the main one's parameters their first values."""
def deserialize_persistables(program: _paddle_decomposition.Program, data: _b.bytes, executor: _t.Any) -> None:
    """Puts the weights in the contents of a .pdiparams file into the global scope."""
def deserialize_program(data: _b.bytes) -> _paddle_decomposition.Program:
    """The Program in the contents of a .json or .pdmodel file. `deserialize_persistables` gives it its weights."""
def device_guard(device: _b.str | None = None) -> _t.Any:
    """Names the device, or the stage of a pipeline, for the steps that are recorded inside the block."""
def global_scope() -> _paddle_static.Scope:
    """The scope that an executor uses unless it is given another."""
def gradients(targets: _t.Any, inputs: _t.Any, target_gradients: _t.Any = None, no_grad_set: _t.Any = None) -> _b.list[_t.Any]:
    """Adds the steps that give each input's gradient, or None where no gradient reaches it."""
def ipu_shard_guard(index: _b.int = -1, stage: _b.int = -1) -> _t.Any:
    """The plug-in's context that gives the operators inside it to one IPU and one stage."""
def is_belong_to_optimizer(var: _t.Any) -> _b.bool:
    """Whether a variable is state that an optimizer made."""
def is_parameter(var: _t.Any) -> _b.bool: ...
def is_persistable(var: _t.Any) -> _b.bool: ...
def load(program: _paddle_decomposition.Program, model_path: _t.Any, executor: _t.Any = None, var_list: _abc.Sequence[_t.Any] | None = None) -> None:
    """Reads what `save` wrote into the global scope. The files must have each variable of the program or `var_list`."""
def load_from_file(path: _t.Any) -> _b.bytes: ...
def load_inference_model(path_prefix: _t.Any, executor: _t.Any, **kwargs: _t.Any) -> _b.list[_t.Any]:
    """Gives a Program, its feeds' names and its fetches, and puts its weights into the global scope.

    `path_prefix` is the files' path without the suffix, or their folder, in which `model_filename` and
    `params_filename` may name them. If it is None, those two are the files' contents."""
def load_program_state(model_path: _t.Any, var_list: _abc.Sequence[_t.Any] | None = None) -> _b.dict[_b.str, _np.ndarray]:
    """The arrays that `save` wrote, by name."""
def name_scope(prefix: _b.str | None = None) -> _t.Any:
    """Labels the steps that are recorded inside the block."""
def normalize_program(program: _paddle_decomposition.Program, feed_vars: _t.Any, fetch_vars: _t.Any, **kwargs: _t.Any) -> _paddle_decomposition.Program:
    """A clone for testing with nothing but what `fetch_vars` need. The variables mean the same in it."""
def program_guard(main_program: _paddle_decomposition.Program, startup_program: _paddle_decomposition.Program | None = None) -> _t.Any:
    """Makes these the default programs inside the block."""
def py_func(func: _t.Any, x: _t.Any, out: _t.Any, backward_func: _t.Any = None, skip_vars_in_backward_input: _t.Any = None) -> _t.Any:
    """Calls `func` on the data of `x` in each run. `out`, whose shapes and types it must give, stands for the results.

    `backward_func` gets the inputs, the outputs and the outputs' gradients, but for the skipped variables."""
def save(program: _paddle_decomposition.Program, model_path: _t.Any, protocol: _b.int = 4, **configs: _t.Any) -> None:
    """Writes the program's state from the global scope. Both files are replaced, or neither."""
def save_inference_model(path_prefix: _t.Any, feed_vars: _t.Any, fetch_vars: _t.Any, executor: _t.Any, **kwargs: _t.Any) -> None:
    """Writes `path_prefix`.json and .pdiparams: the `program` (the main one by default) in its form for testing, with
    the weights that the global scope holds. Both files are replaced, or neither."""
def save_to_file(path: _t.Any, content: _b.bytes) -> None:
    """Writes bytes, atomically."""
def scope_guard(scope: _paddle_static.Scope) -> _t.Any:
    """Makes `scope` the global one inside the block."""
def serialize_persistables(feed_vars: _t.Any, fetch_vars: _t.Any, executor: _t.Any, **kwargs: _t.Any) -> _b.bytes:
    """What `save_inference_model` would put in the .pdiparams file."""
def serialize_program(feed_vars: _t.Any, fetch_vars: _t.Any, **kwargs: _t.Any) -> _b.bytes:
    """What `save_inference_model` would put in the .json file."""
def set_ipu_shard(call_func: _t.Any, index: _b.int = -1, stage: _b.int = -1) -> _t.Any:
    """The plug-in's form of a function or a layer that runs on one IPU, in one stage."""
def set_program_state(program: _paddle_decomposition.Program, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
    """Sets the named variables in the global scope: all of them, or none if one does not fit."""
def setitem(x: _paddle.Tensor, index: _t.Any, value: _t.Any) -> _paddle.Tensor:
    """Carries out `x[index] = value`, and returns `x`."""
def xpu_places(device_ids: _t.Any = None) -> _b.list[_paddle_device.Place]:
    """The XPUs of the given numbers; by default those in FLAGS_selected_xpus, or all."""
