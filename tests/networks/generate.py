"""Makes a network from a seed: a list of calls, with their weights and the input shapes to run them at.

Sizes are free, but windows and epilogues come from short lists, since each new combination compiles a kernel.
"""

import dataclasses
import math
import operator
from collections.abc import Callable

import numpy as np

import paddle
from networks import steps
from paddle.nn import functional as F

WIDTHS = [1, 1, 2, 3, 4, 4, 5, 7, 8, 15, 16, 17, 24, 32, 33, 48, 64, 67]
LONG_ROWS = [130, 257, 1024, 2048]
BATCHES = [1, 1, 1, 2, 3, 5]
SIDES = {1: [1, 2, 3, 7, 16, 17, 33, 70], 2: [1, 2, 3, 5, 8, 9, 14, 17, 23], 3: [1, 2, 3, 5, 6]}
MAX_ELEMENTS = 60_000  # of an activation
MAX_PRODUCTS = 30_000_000  # multiplications in one layer
ACTIVATIONS = [F.relu, F.relu, paddle.tanh, F.gelu, F.silu, F.hardswish]
CHANNELS_FIRST, CHANNELS_LAST = ["NC", "NCL", "NCHW", "NCDHW"], ["NC", "NLC", "NHWC", "NDHWC"]
ALL = slice(None)


@dataclasses.dataclass
class Step:
    name: str
    function: Callable
    inputs: tuple  # names, of which "training" stands for the layer's mode, or None
    options: dict

    def run(self, values):
        return self.function(*[None if name is None else values[name] for name in self.inputs], **self.options)

    def __str__(self):
        arguments = [*map(str, self.inputs), *(f"{key}={value!r}" for key, value in self.options.items())]
        return f"{self.name} = {self.function.__name__}({', '.join(arguments)})"


@dataclasses.dataclass
class Recipe:
    seed: int
    spec: list  # the input's shape, with None for the sizes that vary
    shapes: list
    training: bool
    input_gradient: bool
    strided_input: bool
    whole_graph: bool = True  # false if it writes through views, which whole graphs and exports refuse
    weights: dict = dataclasses.field(default_factory=dict)
    frozen: set = dataclasses.field(default_factory=set)
    statistics: set = dataclasses.field(default_factory=set)  # the weights that a batch norm updates
    steps: list = dataclasses.field(default_factory=list)
    outputs: list = dataclasses.field(default_factory=list)

    def __str__(self):
        traits = [name for name in ("training", "input_gradient", "strided_input") if getattr(self, name)]
        weights = [f"{name}{list(x.shape)}{' frozen' * (name in self.frozen)}" for name, x in self.weights.items()]
        lines = [f"seed {self.seed}: x{self.spec} at {self.shapes}; {', '.join(traits)}", ", ".join(weights)]
        return "\n  ".join([*lines, *map(str, self.steps), f"return {', '.join(self.outputs)}"])


class Network(paddle.nn.Layer):
    def __init__(self, recipe, dtype="float32"):
        super().__init__()
        self.steps, self.outputs, self.names = recipe.steps, recipe.outputs, list(recipe.weights)
        self.weights = paddle.nn.ParameterList()
        for name, array in recipe.weights.items():
            start = paddle.nn.initializer.Assign(array.astype(dtype))
            self.weights.append(self.create_parameter(array.shape, dtype=dtype, default_initializer=start))
            self.weights[-1].stop_gradient = name in recipe.frozen

    def forward(self, x):
        values = {"x": x, "training": self.training, **dict(zip(self.names, self.weights))}
        for step in self.steps:
            values[step.name] = step.run(values)
        return [values[name] for name in self.outputs]


class Unfit(Exception):
    """The block does not suit the activation that it would follow."""


class Generator:
    """Adds blocks to a recipe. It learns their shapes by running each step on zeros, at every input shape.

    `x` names the newest activation. Its features lie on `axis`: 1 for an image, the last for vectors and sequences.
    """

    def __init__(self, seed, varying):
        self.rng, self.varying = np.random.default_rng(seed), varying
        kind = self.pick(["vector"] * 3 + ["sequence"] * 3 + [1, 2, 2, 2, 2, 2, 3])
        if kind == "vector":
            choices, self.axis = [[*BATCHES, 1, 1, 17, 70], WIDTHS + LONG_ROWS * 3], 1
        elif kind == "sequence":
            choices, self.axis = [BATCHES, SIDES[1], WIDTHS], 2
        else:
            choices, self.axis = [BATCHES, [*WIDTHS, 3, 3], *[SIDES[kind]] * kind], 1
        first = [self.pick(sizes) for sizes in choices]
        free = [axis for axis in range(len(first)) if varying and axis != self.axis]
        free = [axis for axis in free if self.chance(0.8)] or free
        shapes = [first]
        for ones in (0, 0.2, 0.8) if varying else ():  # the odds of a size of 1
            sizes = {axis: 1 if self.chance(ones) else self.pick(choices[axis]) for axis in free}
            shapes.append([sizes.get(axis, size) for axis, size in enumerate(first)])
        spec = [None if axis in free else size for axis, size in enumerate(first)]
        self.recipe = Recipe(seed, spec, shapes, self.chance(0.7), self.chance(0.8), self.chance(0.2))
        self.probes = [{"x": paddle.zeros(shape, "float64"), "training": False} for shape in shapes]
        self.x, self.activations = "x", []

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def shapes(self, name=None):
        return [probe[name or self.x].shape for probe in self.probes]

    def sizes(self, axis):
        return [shape[axis] for shape in self.shapes()]

    @property
    def rank(self):
        return len(self.shapes()[0])

    @property
    def width(self):
        return self.sizes(self.axis)[0]

    def require(self, condition):
        if not condition:
            raise Unfit

    def weight(self, *shape, scale=0.5, around=0.0, shared=True):
        alike = [name for name, x in self.recipe.weights.items() if x.shape == shape]
        alike = [name for name in alike if name not in self.recipe.statistics]
        if shared and alike and self.chance(0.5):
            return self.pick(alike)
        name = f"w{len(self.recipe.weights)}"
        self.recipe.weights[name] = np.asarray(around + scale * self.rng.uniform(-1.7, 1.7, shape), "float32")
        self.recipe.frozen.update([name] if self.chance(0.1) else [])
        for probe in self.probes:
            probe[name] = paddle.ones(shape, "float64")
        return name

    def statistic(self, around):
        name = self.weight(self.width, around=around, scale=0.3, shared=False)
        self.recipe.frozen.add(name)
        self.recipe.statistics.add(name)
        return name

    def call(self, function, *inputs, **options):
        step = Step(f"v{len(self.recipe.steps)}", function, inputs, options)
        for probe in self.probes:
            probe[step.name] = step.run(probe)
            self.require(0 < math.prod(probe[step.name].shape) <= 4 * MAX_ELEMENTS)
        self.recipe.steps.append(step)
        return step.name

    def apply(self, function, *inputs, **options):
        self.x = self.call(function, self.x, *inputs, **options)

    def new_width(self, depth, choices=WIDTHS):
        """A width for a layer that sums `depth` products for each result."""
        rows = max(map(math.prod, self.shapes())) // self.width
        most = min(MAX_ELEMENTS, MAX_PRODUCTS // depth) / rows
        return self.pick([width for width in [*choices, *[self.width] * 6] if width <= most] or [1])

    def table(self):
        return self.weight(max(map(max, self.shapes())) + 2)

    def finished(self):
        for _ in range(self.rng.integers(1, 6)):
            while not self.try_block(self.pick(IMAGE_BLOCKS if self.axis < self.rank - 1 else ROW_BLOCKS)):
                pass
            self.activations.append(self.x)
        self.recipe.outputs = [self.x]
        earlier = [step.name for step in self.recipe.steps[:-1] if self.shapes(step.name) == self.shapes()]
        earlier = [name for name in earlier if self.probes[0][name] is not self.probes[0][self.x]]
        if earlier and self.chance(0.2):
            self.recipe.outputs.append(self.pick(earlier))
        return self.recipe

    def try_block(self, block):
        recipe = self.recipe
        before = self.x, self.axis, recipe.steps[:], dict(recipe.weights), set(recipe.frozen), set(recipe.statistics)
        try:
            block(self)
        except Unfit:
            self.x, self.axis, recipe.steps, recipe.weights, recipe.frozen, recipe.statistics = before
            return False
        return True

    # Epilogues

    def operand(self):
        """A tensor that broadcasts to the activation."""
        kind = self.pick(["scalar", "channel", "channel", "axis", "reduced", "whole", "strided", "earlier", "earlier"])
        shape, rank = self.shapes()[0], self.rank
        if kind == "scalar":
            return self.weight(*self.pick([(), (1,)]))
        if kind == "axis":
            return self.call(steps.along, self.x, self.table(), axis=int(self.rng.integers(rank)))
        if kind == "reduced":
            return self.call(self.pick([paddle.mean, paddle.max]), self.x, axis=self.axis, keepdim=True)
        if kind in ("whole", "strided") and self.varying:
            return self.call(steps.filled_like, self.x, self.table())
        if kind == "whole":
            return self.weight(*shape[self.pick([0, 0, 1]) :])
        if kind == "strided" and self.chance(0.5):
            return self.call(paddle.transpose, self.weight(*shape[::-1]), perm=list(range(rank))[::-1])
        if kind == "strided":
            return self.call(steps.index, self.weight(*shape[:-1], 2 * shape[-1]), key=(..., slice(1, None, 2)))
        earlier = [name for name in ("x", *self.activations) if self.shapes(name) == self.shapes()]
        if kind == "earlier" and earlier:
            return self.pick(earlier)
        return self.weight(self.width, *[1] * (rank - 1 - self.axis))

    def epilogue(self):
        kind = self.pick(["none", "activation", "activation", "add", "add", "multiply", "add relu", "affine", "where"])
        if kind == "activation":
            self.apply(self.pick(ACTIVATIONS))
        if kind in ("multiply", "affine"):
            self.apply(operator.mul, self.operand())
        if kind in ("add", "add relu"):
            self.apply(operator.add, self.operand())
        if kind == "add relu":
            self.apply(F.relu)
        if kind == "affine":
            self.apply(operator.add, self.weight(self.width, *[1] * (self.rank - 1 - self.axis)))
        if kind == "where":
            self.apply(steps.keep_above, self.operand())

    # Blocks on vectors and sequences

    def product(self, width):
        depth = self.width
        kind, scale = self.pick(["linear", "linear", "plain", "transposed", "view", "left"]), depth**-0.5
        if kind in ("linear", "plain"):
            bias = self.weight(width) if kind == "linear" else None
            return self.call(F.linear, self.x, self.weight(depth, width, scale=scale), bias)
        weight = self.weight(width, depth, scale=scale)
        if kind == "transposed":
            return self.call(paddle.matmul, self.x, weight, transpose_y=True)
        if kind == "view":
            return self.call(F.linear, self.x, self.call(paddle.t, weight), self.weight(width))
        columns = self.call(paddle.matmul, weight, self.x, transpose_y=True)
        return self.call(paddle.transpose, columns, perm=[1, 0] if self.rank == 2 else [0, 2, 1])

    def linear(self):
        long_rows = LONG_ROWS if self.width < 100 else []
        self.x = self.product(self.new_width(self.width, WIDTHS + long_rows))
        self.epilogue()

    def parallel_products(self):
        width = self.new_width(self.width)
        first, second = self.product(width), self.product(width)
        self.x = self.call(operator.mul, self.call(F.silu, first), second)

    def row_norm(self):
        weight, bias = self.weight(self.width, around=1), self.weight(self.width)
        if self.chance(0.25):
            self.apply(steps.rms_norm, weight)
        else:
            self.apply(steps.layer_norm, *self.pick([(weight, bias), (weight, bias), (weight,), ()]))
        self.epilogue()

    def attention(self):
        self.require(self.rank == 3 and self.width < 100 and max(self.sizes(1)) < 150)
        heads, size = self.pick([1, 2, 3]), self.pick([1, 3, 8, 16, 20])
        query = self.call(steps.split_heads, self.product(heads * size), heads=heads)
        crosses = self.chance(0.3)
        if crosses:
            self.apply(steps.index, key=(ALL, slice(None, None, 2)))
        key, value = (self.call(steps.split_heads, self.product(heads * size), heads=heads) for _ in range(2))
        mask = self.call(steps.attention_mask, query, key, self.weight(150)) if self.chance(0.3) else None
        causal = mask is None and not crosses and self.chance(0.4)
        self.x = self.call(
            self.pick([steps.attention, steps.written_attention]), query, key, value, mask, causal=causal
        )
        self.epilogue()

    def gram(self):
        self.require(self.rank == 3 and self.width < 100)
        self.apply(steps.gram)
        self.epilogue()

    def leave_sequence(self):
        self.require(self.rank == 3)
        kind = self.pick(["image", "rows", "last", "mean"])
        if kind == "image":
            self.require(self.width < 100)
            self.apply(paddle.transpose, perm=[0, 2, 1])
        elif kind == "rows":
            self.apply(steps.as_rows)
        elif kind == "last":
            self.apply(steps.index, key=(ALL, -1))
        else:
            self.apply(paddle.mean, axis=1)
        self.axis = 1

    # Blocks on images of one to three axes

    def window(self):
        """Sizes, strides and dilations for each axis."""
        count = self.rank - 2
        size = self.pick([1, 1, 2, 3, 3, 3, 3, 5 if count < 3 else 3])
        sizes, strides = [size] * count, [self.pick([1, 1, 1, 2, 2, 3])] * count
        if self.chance(0.15):
            sizes[0], strides[0] = 1, 1
        return sizes, strides, [self.pick([1, 1, 1, 1, 2])] * count

    def convolution(self, transposed=False):
        self.require(self.width < 150)
        count, channels = self.rank - 2, self.width
        sizes, strides, dilations = self.window()
        groups = self.pick([1, 1, 1, channels, self.pick([n for n in (1, 2, 3, 4) if channels % n == 0])])
        taps = channels // groups * math.prod(sizes)
        width = groups * max(self.new_width(taps) // groups, 1)
        if groups == channels > 1:
            width = channels * self.pick([1, 1, 1, 2])
        reaches = [dilation * (size - 1) for size, dilation in zip(sizes, dilations)]
        padding = [(reach + 1) // 2 for reach in reaches]
        options = {"stride": strides, "dilation": dilations, "groups": groups}
        if transposed:
            shape = channels, width // groups, *sizes
            options["padding"] = [reach // 2 for reach in reaches] if self.chance(0.6) else 0
            options["output_padding"] = [stride - 1 for stride in strides] if self.chance(0.3) else 0
        else:
            shape = width, channels // groups, *sizes
            fits = all(min(self.sizes(2 + at)) > reach for at, reach in enumerate(reaches))
            uneven = [side for reach in reaches for side in (0, reach)]
            options["padding"] = self.pick([padding, padding, padding, uneven, 0 if fits else padding])
        function = getattr(F, f"conv{count}d{'_transpose' * transposed}")
        weights = self.weight(*shape, scale=taps**-0.5), self.weight(width) if self.chance(0.6) else None
        if self.chance(0.1):
            self.apply(paddle.moveaxis, source=1, destination=-1)
            self.apply(function, *weights, **options, data_format=CHANNELS_LAST[count])
            self.apply(paddle.moveaxis, source=-1, destination=1)
        else:
            self.apply(function, *weights, **options)
        if self.chance(0.25):
            self.batch_norm()
        else:
            self.epilogue()

    def transposed_convolution(self):
        self.convolution(transposed=True)

    def large_convolution(self):
        """Wide enough for Winograd's method."""
        self.require(self.rank == 4 and max(map(math.prod, self.shapes())) // self.width < 1200)
        for size in (1, 3):
            width = self.pick([32, 48, 67])
            weight = self.weight(width, self.width, size, size, scale=self.width**-0.5 / size)
            self.apply(F.conv2d, weight, self.weight(width), padding=size // 2)
        self.epilogue()

    def image_norm(self):
        weight, bias = self.weight(self.width, around=1), self.weight(self.width)
        if self.chance(0.3):
            self.apply(steps.instance_norm, weight, bias)
        else:
            groups = self.pick([n for n in (1, 2, 3, 4, self.width) if self.width % n == 0])
            self.apply(steps.group_norm, weight, bias, groups=groups)
        self.epilogue()

    def pool(self):
        count, kind = self.rank - 2, self.pick(["max", "avg"])
        if self.chance(0.25):
            self.apply(getattr(F, f"adaptive_{kind}_pool{count}d"), output_size=self.pick([1, 2, 3]))
        else:
            size, stride, padding = self.pick([(2, 2, 0), (2, 2, 1), (3, 2, 1), (3, 1, 1)])
            self.require(min(min(shape[2:]) for shape in self.shapes()) + 2 * padding >= size)
            options = {"exclusive": self.chance(0.5)} if kind == "avg" else {}
            options |= {"kernel_size": size, "stride": stride, "padding": padding}
            self.apply(getattr(F, f"{kind}_pool{count}d"), **options, ceil_mode=not padding and self.chance(0.5))
        self.epilogue()

    def resize(self):
        self.require(self.rank == 4)
        mode = self.pick(["nearest", "bilinear"])
        images = [name for name in ("x", *self.activations) if len(self.shapes(name)[0]) == 4]
        if self.chance(0.5):
            self.apply(steps.resize_like, self.pick(images), mode=mode)
        else:
            self.apply(F.interpolate, scale_factor=2, mode=mode)
        self.epilogue()

    def squeeze_and_excite(self):
        image, ones = self.x, [1] * (self.rank - 2)
        self.require(self.width < 150)
        self.apply(paddle.mean, axis=list(range(2, self.rank)), keepdim=True)
        self.apply(getattr(F, f"conv{len(ones)}d"), self.weight(self.width, self.width, *ones, scale=self.width**-0.5))
        self.x = self.call(operator.mul, image, self.call(F.sigmoid, self.x))

    def shuffle(self):
        self.apply(steps.shuffle_channels, groups=self.pick([n for n in (1, 2, 3, 4) if self.width % n == 0]))

    def pad(self):
        mode = self.pick(["constant", "replicate"])
        self.apply(F.pad, pad=[1, 2] * (self.rank - 2), mode=mode, data_format=CHANNELS_FIRST[self.rank - 2])

    def leave_image(self):
        kind = self.pick(["sequence", "mean", "max", "flat"])
        if kind == "sequence":
            self.apply(paddle.flatten, start_axis=2)
            self.apply(paddle.transpose, perm=[0, 2, 1])
        elif kind == "flat":
            self.require(None not in self.recipe.spec[1:] and math.prod(self.shapes()[0][1:]) < 5000)
            self.require(len({tuple(shape[1:]) for shape in self.shapes()}) == 1)
            self.apply(paddle.flatten, start_axis=1)
        else:
            self.apply(getattr(paddle, kind), axis=list(range(2, self.rank)))
        self.axis = self.rank - 1

    # Blocks on anything

    def batch_norm(self):
        layout = (CHANNELS_FIRST if self.axis == 1 else CHANNELS_LAST)[self.rank - 2]
        weights = self.statistic(0), self.statistic(1), self.weight(self.width, around=1), self.weight(self.width)
        self.apply(steps.batch_norm, *weights, "training", data_format=layout)
        self.epilogue()

    def softmax(self):
        axis = self.pick([self.axis, -1, int(self.rng.integers(self.rank))])
        self.apply(self.pick([F.softmax, F.log_softmax]), axis=axis)

    def key(self):
        """An index that keeps the rank, and at least one element of any size."""
        axis = int(self.rng.integers(self.rank))
        parts = [slice(None, None, 2), slice(None, None, -1), slice(None, 3), slice(-2, None), slice(None, 1)]
        return (*[ALL] * axis, self.pick(parts + [slice(1, None)] * (min(self.sizes(axis)) > 1)))

    def view(self):
        others = [axis for axis in range(self.rank) if axis != self.axis]
        if len(others) > 1 and self.chance(0.4):
            perm = list(range(self.rank))
            perm[others[-2]], perm[others[-1]] = others[-1], others[-2]
            self.apply(paddle.transpose, perm=perm)
        else:
            self.apply(steps.index, key=self.key())

    def rearrange(self):
        kind, axis = self.pick(["concat", "concat", "gated", "roll"]), int(self.rng.integers(self.rank))
        if kind == "concat":
            alike = [name for name in ("x", *self.activations) if self.shapes(name) == self.shapes()]
            self.apply(steps.concat, self.pick(alike), axis=self.pick([axis, self.axis]))
        elif kind == "gated":
            self.require(self.width % 2 == 0)
            self.apply(steps.gated, axis=self.axis)
        else:
            self.apply(paddle.roll, shifts=1, axis=axis)

    def write(self):
        """Changes in place a result that no gradient needs: a product's, a convolution's or a copy's."""
        source, kind = self.x, self.pick(["number", "tensor", "overlap", "add", "view"])
        if kind in ("tensor", "add") or self.width > 100:
            self.apply(paddle.clone)
        elif self.axis == self.rank - 1:
            self.apply(F.linear, self.weight(self.width, self.width, scale=self.width**-0.5))
        else:
            weight = self.weight(self.width, self.width, *[1] * (self.rank - 2), scale=self.width**-0.5)
            self.apply(getattr(F, f"conv{self.rank - 2}d"), weight)
        if kind == "number":
            self.apply(steps.assign, key=self.key(), value=0.5)
        elif kind == "tensor":
            self.apply(steps.assign_from, source, key=self.key())
        elif kind == "overlap":
            self.apply(steps.reverse_in_place, key=(..., slice(None, None, -1)))
        elif kind == "add":
            self.apply(steps.add_in_place, self.operand())
        elif self.chance(0.5):
            self.apply(steps.write_through_view, perm=list(range(self.rank))[::-1], key=slice(None, None, 2))
        else:
            self.apply(steps.read_view_after_write, key=self.key())
        self.recipe.whole_graph &= kind != "view"


_G = Generator
_ANY = [_G.batch_norm, _G.softmax, _G.view, _G.view, _G.rearrange, _G.write, _G.write]
ROW_BLOCKS = [*_ANY, *[_G.linear] * 9, _G.parallel_products, *[_G.row_norm] * 2, *[_G.attention] * 4, _G.gram]
ROW_BLOCKS += [_G.leave_sequence]
IMAGE_BLOCKS = [*_ANY, *[_G.convolution] * 9, *[_G.transposed_convolution, _G.pool] * 3, _G.large_convolution]
IMAGE_BLOCKS += [*[_G.image_norm, _G.resize, _G.leave_image] * 2, _G.squeeze_and_excite, _G.shuffle, _G.pad]


def generate(seed, varying):
    """With `varying`, the recipe has four input shapes, and None in its spec where they may differ."""
    return Generator(seed, varying).finished()
