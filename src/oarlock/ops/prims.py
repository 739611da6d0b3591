"""The primitives that passes match and that `oarlock.ops` has only as functions, or not at all."""

from oarlock.core.primitive import PRIMITIVES
from oarlock.ops import elementwise, modes, norms, reductions, sampling, shapes  # noqa: F401

activated_batch_norm_grad = PRIMITIVES["activated_batch_norm_grad"]
argmax = PRIMITIVES["argmax"]
argmin = PRIMITIVES["argmin"]
batch_norm_grad = PRIMITIVES["batch_norm_grad"]
broadcast_to = PRIMITIVES["broadcast_to"]
cast = PRIMITIVES["cast"]
concat = PRIMITIVES["concat"]
in_training = PRIMITIVES["in_training"]
iota = PRIMITIVES["iota"]
layer_norm_grad = PRIMITIVES["layer_norm_grad"]
overwrite = PRIMITIVES["overwrite"]
random_uniform = PRIMITIVES["random_uniform"]
reduce_mean = PRIMITIVES["reduce_mean"]
reduce_sum = PRIMITIVES["reduce_sum"]
reshape = PRIMITIVES["reshape"]
sum_to = PRIMITIVES["sum_to"]
transpose = PRIMITIVES["transpose"]
