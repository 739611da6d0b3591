"""A row's call as an exported model, in memory."""

import paddle
from oarlock.formats.export import Port, export
from oarlock.formats.interpreter import Interpreter, OperatorError
from oarlock.formats.model import supported_program
from oarlock.formats.model_files import Source
from oarlock.ir.builder import Builder

# The rows that no file can hold, each with the primitive that the format lacks. Their export must fail and name it.
UNEXPORTABLE = {
    "nn.functional.ctc_loss-default": "ctc",
    "nn.functional.ctc_loss-reduction=none": "ctc",
    "nn.functional.ctc_loss-zero_infinity=True": "ctc",
    "nn.functional.ctc_loss-reduction=sum,norm_by_times=True": "ctc",
    "nn.CTCLoss-zero_infinity=True": "ctc",
    "nn.functional.rnnt_loss-default": "transducer",
    "nn.functional.rnnt_loss-reduction=none": "transducer",
    "nn.functional.rnnt_loss-fastemit_lambda=0.0": "transducer",
    "nn.functional.rnnt_loss-fastemit_lambda=0.3,reduction=sum": "transducer",
    "nn.RNNTLoss-fastemit_lambda=0.0": "transducer",
    "nn.functional.ctc_loss-last-blank-default": "ctc",
    "linalg.matrix_exp-batch": "matrix_exp",
    "linalg.matrix_exp-single": "matrix_exp",
    "linalg.lu_solve-N": "pivot_matrix",
    "linalg.lu_solve-T": "pivot_matrix",
    "linalg.matrix_exp-large": "matrix_exp",
    "linalg.lu_unpack-values": "pivot_matrix",
    "gcd-int": "gcd",
    "lcm-int": "lcm",
    "Tensor.gcd_-values": "gcd",
    "Tensor.lcm_-values": "lcm",
    "view-call0-2": "bitcast",
    "view-call1-3": "bitcast",
    "view-call2-4": "bitcast",
}
# The rows that fail only by a check of their values. Exports leave such checks out, so these must run there.
UNCHECKED = (
    "nn.functional.binary_cross_entropy-outside-default",
    "nn.functional.gaussian_nll_loss-negative-variance-default",
)


def is_fed(x):
    """An axis can't wait for an input, so a lone integer is a constant."""
    return not (x.size == 1 and x.dtype.is_integer)


def exported(case, tensors, spec_of=lambda tensor: tensor.spec):
    """The export, the tensors that it takes, its weights by name, and what the call returned."""
    fed = list(filter(is_fed, tensors))
    builder = Builder()
    with builder.active():
        inputs = {id(x): builder.input(spec_of(x), x.tracked) for x in fed}
        results = case.call(*[inputs[id(x)] if id(x) in inputs else paddle.to_tensor(x.numpy()) for x in tensors])
        graph = builder.finish([out for out in results if isinstance(out, paddle.Tensor)])
    weights = {f"w{at}": x for at, x in enumerate(builder.captured)}
    ports = [Port(f"x{at}", x.tracked) for at, x in enumerate(fed)]
    ports += [Port(name, x.tracked, x.array()) for name, x in weights.items()]
    return export(graph, ports, [f"y{at}" for at in range(len(graph.outputs))]), fed, weights, results


def call_reloaded(case, *tensors):
    files, fed, weights, results = exported(case, tensors)
    if not any(isinstance(out, paddle.Tensor) for out in results):
        return results
    program = supported_program(Source("the export", files.program))
    names = {key: program.variables[key].name for key in program.weights}
    values = {
        key: weights[name] if name in weights else paddle.Tensor.wrap(files.weights[name])
        for key, name in names.items()
    }
    try:
        outputs = iter(Interpreter(program).run(program.body, fed, values))
    except OperatorError as error:
        raise error.__cause__ from None
    return [next(outputs) if isinstance(out, paddle.Tensor) else out for out in results]
