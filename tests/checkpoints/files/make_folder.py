"""Write a checkpoint folder with whichever `paddle` is installed: `python make_folder.py NAME`."""

import sys

import paddle

weight = paddle.arange(6, dtype="float32").reshape([2, 3])
paddle.distributed.save_state_dict({"layer": {"weight": weight}, "half": weight.astype("bfloat16")}, sys.argv[1])
