"""What model libraries call besides the core modules."""

import importlib

import paddle
from optable.cases import Case, floats, given

T, EAGER = paddle.vision.transforms, {"routes_": ("eager",), "gradients_": False}
IMAGE = floats(3, 5, 6, low=0, high=1)
BOXES = given([[[0, 0, 4, 4], [1, 1, 4, 5], [6, 6, 9, 9], [5, 6, 9, 8]]])
NMS = ("background_label", -1, "score_threshold", 0.1, "nms_top_k", 9, "keep_top_k", 5, "normalized", False)


def internal(name, module="_legacy_C_ops"):
    return lambda *args: getattr(importlib.import_module(f"paddle.{module}"), name)(*args)


def decoded(scores, transitions, lengths, **options):
    return paddle.text.ViterbiDecoder(transitions, **options)(scores, lengths)


def initialised(make):
    def call(x):
        weight = paddle.create_parameter(x.shape, "float32")
        make()(weight, weight.block)
        return weight

    return call


def refilled(vector):
    layer = paddle.nn.Linear(2, 3)
    paddle.nn.utils.vector_to_parameters(vector, layer.parameters())
    return layer.weight, layer.bias


def gains(x):
    kinds = [("tanh",), ("relu",), ("selu",), ("conv2d",), ("leaky_relu", 0.2)]
    return [paddle.nn.initializer.calculate_gain(*kind) * x for kind in kinds]


def batches(x):
    sampler = paddle.io.BatchSampler(sampler=paddle.io.SequenceSampler(range(5)), batch_size=2)
    return [x[batch] for batch in sampler]


def fused(x, weight, bias):
    return paddle.incubate.nn.functional.fused_linear(x, weight, bias, transpose_weight=True)


def measures(name):
    def call(value, *parameters):
        kind, half = getattr(paddle.distribution, name), len(parameters) // 2
        p, q = kind(*parameters[:half]), kind(*parameters[half:])
        divergence = paddle.distribution.kl_divergence(p, q) if name != "Uniform" else value  # it has none
        return p.log_prob(value), p.probs(value), p.entropy(), divergence, paddle.zeros(p.sample([5, 2]).shape)

    return call


def positive(*shape):
    return floats(*shape, low=0.5, high=2)


SEQUENCES = floats(2, 4, 5), floats(5, 5), given([4, 2], "int64")
SCORES = floats(1, 2, 4, low=0, high=1)
PRIORS = ("min_sizes", [2.0], "aspect_ratios", [2.0], "variances", [0.1] * 4, "flip", True, "clip", True)
CASES = [
    Case("equal-limits", "histogram", floats(9), 4, 1, 1, gradients_=False),
    Case("equal-limits", "histogram_bin_edges", floats(9), 4, 1, 1, gradients_=False),
    Case("too-many", "combinations", floats(4000), 5, instead_=MemoryError, **EAGER),
    Case("empty-batch", "unflatten", floats(0, 4), 1, [2, -1], gradients_=False),
    Case("tracked", "Tensor.resize_", floats(2, 3), [2, 2], instead_=ValueError, **EAGER),
    Case("distribution.Normal-batch", measures("Normal"), floats(2, 3), floats(3), positive(3), floats(3), positive(3)),
    Case("distribution.Normal-numbers", measures("Normal"), floats(2), 0.5, 2.0, 0.0, 1.0),
    Case("distribution.Uniform-numbers", measures("Uniform"), given([0.5, 3], grad=False), 0.0, 2.0, -1.0, 4.0),
    Case("distribution.Categorical-one", measures("Categorical"), given([2, 0], "int64"), positive(3), positive(3)),
    Case("distribution.Categorical-shared", measures("Categorical"), given([2, 0], "int64"), *[positive(4, 3)] * 2),
    Case("distribution.Categorical-own", measures("Categorical"), given([[2], [0]], "int64"), *[positive(2, 3)] * 2),
    Case("ends", "text.viterbi_decode", *SEQUENCES, **EAGER),
    Case("text.ViterbiDecoder-plain", decoded, *SEQUENCES, include_bos_eos_tag=False, **EAGER),
    Case("factor", "vision.transforms.adjust_brightness", IMAGE, 1.4, **EAGER),
    Case("odd", "vision.transforms.center_crop", IMAGE, (2, 3), **EAGER),
    Case("three", "vision.transforms.to_grayscale", IMAGE, 3, tolerance_=2e-4, **EAGER),
    Case("tensor", "vision.transforms.vflip", IMAGE, **EAGER),
    Case("ContrastTransform-none", T.ContrastTransform(0), IMAGE, **EAGER),
    Case("block", initialised(lambda: paddle.nn.initializer.ConstantInitializer(0.5)), floats(2, 3), **EAGER),
    Case("vector_to_parameters-linear", refilled, floats(9, grad=False), **EAGER),
    Case("calculate_gain-kinds", gains, floats(1), **EAGER),
    Case("BatchSampler-sequence", batches, floats(5), **EAGER),
    Case("fused_linear-transposed", fused, floats(2, 3), floats(4, 3), floats(4), instead_=lambda x, w, b: x @ w.T + b),
    Case("Size-numel", lambda x: paddle.Size(x.shape)[1:].numel(), floats(2, 3, 4), **EAGER),
    Case("internal-old-argsort", internal("argsort"), floats(2, 5), "axis", 0, "descending", True, **EAGER),
    Case("internal-argsort-0d", internal("argsort", "_C_ops"), floats(), -1, True, False, **EAGER),
    Case("internal-argsort", internal("argsort", "_C_ops"), floats(2, 5), -1, True, False, **EAGER),
    Case(
        "internal-multiclass_nms3",
        internal("multiclass_nms3"),
        *(BOXES, SCORES, None, *NMS, "nms_threshold", 0.3, "nms_eta", 1.0),
        **EAGER,
    ),
    Case("internal-matrix_nms", internal("matrix_nms"), BOXES, SCORES, *NMS, "post_threshold", 0.1, **EAGER),
    Case("internal-prior_box", internal("prior_box"), floats(1, 1, 2, 2), floats(1, 3, 8, 8), *PRIORS, **EAGER),
]

EDGES = given([0, 1, 2, 3], "int64"), given([1, 2, 1, 0], "int64")
for how, message in {"sum": "add", "mean": "sub", "max": "mul", "min": "div"}.items():
    CASES += [
        Case("gap", f"geometric.segment_{how}", floats(4, 2), given([0, 0, 2, 2], "int32")),
        Case(how, "geometric.send_u_recv", floats(4, 2), *EDGES, how),
        Case(how, "geometric.send_ue_recv", floats(4, 2), positive(4, 1), *EDGES, message, how, 5),
        Case(message, "geometric.send_uv", floats(4, 2), positive(4, 2), *EDGES, message),
    ]
