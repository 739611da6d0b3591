"""Runs any tests, such as the operator table, on the device that TEST_DEVICE names. `pytest -p devices.on_device`."""

import os

import paddle

paddle.set_device(os.environ["TEST_DEVICE"])
