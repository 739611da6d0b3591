"""Write a pair of stored checkpoints with whichever `paddle` is installed: `python make.py NAME`.

Add a pair when the format changes, and never rewrite an old one.
"""

import sys

import numpy as np

import paddle

weight = paddle.to_tensor(np.arange(6, dtype="float32").reshape(2, 3))
weight.name = "linear_0.w_0"
state = {"weight": weight, "half": weight.astype("bfloat16"), "steps": paddle.to_tensor(7)}
paddle.save(state, f"{sys.argv[1]}.pdparams")
run = {"model": state, "epoch": 3, "best": np.float32(0.5), "note": "第三轮", "array": np.array([1, 2])}
paddle.save(run, f"{sys.argv[1]}.pdstate")
