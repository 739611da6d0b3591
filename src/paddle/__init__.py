"""PaddlePaddle's API on the Oarlock engine."""
