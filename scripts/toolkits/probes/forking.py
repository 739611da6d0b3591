"""Imports the framework once, and runs each script that is asked for in a fork, with dropout off and seeds set.

A request is a line of JSON with `arguments`, `folder` and `log`. The answer is a line with the exit status.
A script's log also gets each eager loss, and after `static_infer.py`, what an export of its Program predicts.
"""

import functools
import gc
import importlib
import itertools
import json
import logging
import os
import random
import re
import runpy
import sys
import zlib
from pathlib import Path

import numpy as np
import yaml  # noqa: F401

import paddle
from paddle import inference, nn, static

STEPS = 3
ranks = {}  # of the inputs, as they were declared


def watch(owner, name, listener):
    original = getattr(owner, name)

    def call(*args, **kwargs):
        listener(*args, **kwargs)
        return original(*args, **kwargs)

    setattr(owner, name, call)


def read_first_batches_once():
    """The trainers leave one iterator half read. Its thread would go on drawing a reader's random numbers."""
    original = paddle.io.DataLoader.__iter__
    first = functools.cache(lambda loader: list(itertools.islice(original(loader), STEPS)))
    paddle.io.DataLoader.__iter__ = paddle.io.DataLoader.__call__ = lambda loader: iter(first(loader))


def draw_weights_with_numpy():
    """For a model with layers that it keeps in plain lists, and that are therefore in no eager checkpoint."""

    def create(original, *args, **kwargs):
        parameter = original(*args, **kwargs)
        if parameter is not None and paddle.in_dynamic_mode() and parameter.ndim > 1:
            rng = np.random.RandomState(zlib.crc32(parameter.name.encode()))
            parameter.set_value(rng.normal(0, 0.05, parameter.shape).astype(parameter.numpy().dtype))
        return parameter

    of_layer = nn.Layer.create_parameter
    nn.Layer.create_parameter = lambda *args, **kwargs: create(of_layer, *args, **kwargs)
    paddle.create_parameter = functools.partial(create, paddle.create_parameter)


def drop_counters(program, state):
    """PaddlePaddle's `set_program_state` refuses its own counters of an AUC with no window."""
    for name in [name for name in state if name.startswith("_generated_var_")]:
        del state[name]


def export_and_predict(scores, executor, feed, fetch_list):
    """Exports the scores that the AUCs are of, or else the script's fetches."""
    variables = static.default_main_program().global_block().vars
    inputs = {name: variables[name] for name in feed}
    while True:
        try:
            static.save_inference_model("export/model", list(inputs.values()), scores or fetch_list, executor)
            break
        except ValueError as error:  # PaddlePaddle refuses an input that is not needed, such as a label
            if not (unused := re.search(r"'(.*?)' doesn't exist in pruned", str(error))):
                raise
            del inputs[unused[1]]
    arrays = {name: np.array(value) for name, value in feed.items()}
    paddle.disable_static()
    model = "export/model.json" if os.path.exists("export/model.json") else "export/model.pdmodel"
    config = inference.Config(model, "export/model.pdiparams")
    config.switch_ir_optim(False)
    predictor = inference.create_predictor(config)
    for name in predictor.get_input_names():
        is_vector = arrays[name].ndim < ranks[name]  # which a Program takes for a column
        predictor.get_input_handle(name).copy_from_cpu(arrays[name][:, None] if is_vector else arrays[name])
    predictor.run()
    for name in predictor.get_output_names():
        print("predicted:", *predictor.get_output_handle(name).copy_to_cpu().ravel()[:32])


def run(arguments, folder, log):
    os.chdir(folder)
    with open(log, "wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    logging.getLogger().setLevel(logging.INFO)
    random.seed(0)
    np.random.seed(0)
    nn.Dropout.forward = lambda self, x: x
    nn.functional.dropout = lambda x, *args, **kwargs: x
    if "oarlock" not in sys.modules:
        paddle.max = paddle.amax  # as in 3.3.1, equal maxima share a gradient; 2.6.2 gives the whole of it to each
    read_first_batches_once()
    if "has_unlisted_layers: True" in Path(arguments[2]).read_text("utf-8"):
        draw_weights_with_numpy()
    watch(static, "set_program_state", drop_counters)
    scores, runs = [], []
    watch(static, "data", lambda name, shape, *args, **kwargs: ranks.update({name: len(shape)}))
    watch(paddle.Tensor, "backward", lambda loss: print("backward:", float(loss.mean()), flush=True))
    watch(static, "auc", lambda input, *args, **kwargs: scores.append(input))
    watch(
        static.Executor,
        "run",
        lambda self, program, feed=None, fetch_list=None, **_: runs.append((self, feed, fetch_list)),
    )
    sys.argv, sys.path[0] = arguments, os.path.dirname(arguments[0])
    runpy.run_path(arguments[0], run_name="__main__")
    if arguments[0].endswith("static_infer.py"):
        export_and_predict(scores, *runs[-1])


for module in ("optimizer", "metric", "io", "distributed.fleet", "static.nn"):
    importlib.import_module(f"paddle.{module}")
if "oarlock" in sys.modules:  # what each fork would otherwise load for itself
    for module in ("oarlock.backends.cpu.planner", "paddle.static.inference_models", "paddle.static.training"):
        importlib.import_module(module)
gc.freeze()
while request := sys.stdin.readline():
    if not (child := os.fork()):
        run(**json.loads(request))
        sys.stdout.flush()
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
