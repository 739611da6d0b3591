"""A row's call as an exported model, in memory."""

import pytest

import paddle
from oarlock.eager.tensor import NoDataError
from oarlock.formats.export import ExportError, Port, export
from oarlock.formats.interpreter import Interpreter
from oarlock.formats.model import supported_program
from oarlock.formats.model_files import Source
from oarlock.graph.builder import Builder


def exported(case, tensors, spec_of=lambda tensor: tensor.spec):
    """The export, the tensors that it takes, its weights by name, and what the call returned."""
    # An axis can't wait for an input, so a lone integer is a constant.
    fed = [x for x in tensors if not (x.size == 1 and x.dtype.is_integer)]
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
    try:
        files, fed, weights, results = exported(case, tensors)
    except (ExportError, NoDataError) as error:
        pytest.skip(f"no file can hold it: {error}")
    if not any(isinstance(out, paddle.Tensor) for out in results):
        pytest.skip("it gives no tensor")
    program = supported_program(Source("the export", files.program))
    names = {key: program.variables[key].name for key in program.weights}
    values = {
        key: weights[name] if name in weights else paddle.Tensor.wrap(files.weights[name])
        for key, name in names.items()
    }
    outputs = iter(Interpreter(program).run(program.body, fed, values))
    return [next(outputs) if isinstance(out, paddle.Tensor) else out for out in results]
