"""Write checkpoints that hold PaddlePaddle's own objects, with it installed: `python make_objects.py NAME`."""

import sys

import paddle

LABELS = "float32 int64 int32 float16 float64 bool uint8 int8 int16 bfloat16 complex64 complex128"

paddle.seed(5)
paddle.rand([3])
for protocol in (2, 4):
    content = {label: getattr(paddle, label) for label in LABELS.split()}
    content |= {"var_type": paddle.base.core.VarDesc.VarType.FP32, "weight": paddle.ones([2])}
    paddle.save(content, f"{sys.argv[1]}-dtypes-{protocol}.pdstate", protocol=protocol)
paddle.save({"dtype": paddle.float32, "epoch": 1}, f"{sys.argv[1]}-float32.pdstate")
paddle.save({"dtype": paddle.int64, "random": paddle.get_rng_state()}, f"{sys.argv[1]}-random.pdstate")
