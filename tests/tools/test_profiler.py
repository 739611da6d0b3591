import json

import pytest

import paddle
from paddle import profiler


@pytest.mark.parametrize("compiled", [False, True])
def test_scheduled_steps_are_recorded_with_their_work(compiled, tmp_path, capsys):
    def layer(x):
        return (x @ x).sum() * 2

    x, function = paddle.ones([96, 96]), paddle.jit.to_static(layer) if compiled else layer
    with profiler.Profiler(scheduler=(2, 5), on_trace_ready=profiler.export_chrome_tracing(tmp_path)) as watch:
        for _ in range(7):
            with profiler.RecordEvent("step"):
                assert float(function(x)) == 2 * 96**3
            watch.step(96)
    (trace,) = tmp_path.iterdir()
    events = json.loads(trace.read_text())["traceEvents"]
    assert sum(event["name"] == "step" for event in events) == 3
    assert sum(event["args"]["flops"] == 2 * 96**3 for event in events) == 3
    watch.summary()
    assert "GFLOP/s" in capsys.readouterr().out
    assert "samples/s" in watch.step_info()
