"""Optimizers, schedulers, clipping, autograd's public face, metrics and Model, each as a short program."""

import numpy as np

import paddle
from optable.cases import Case, floats, given, ints
from paddle import nn
from paddle.optimizer import lr


def row(label, function, *args, **kwargs):
    return Case(label, function, *args, routes_=("eager",), gradients_=False, **kwargs)


def fixed(shape, seed, dtype="float32", **attr):
    values = np.random.default_rng(seed).uniform(-1, 1, shape).astype(dtype)
    return paddle.create_parameter(
        shape, dtype, attr=paddle.ParamAttr(initializer=nn.initializer.Assign(values), **attr)
    )


def descend(make, steps=8, dtype="float32", attrs=({}, {}, {})):
    """The parameters and the state after some steps. The last parameter has a gradient only in the first."""
    parameters = [fixed(shape, seed, dtype, **attrs[seed]) for seed, shape in enumerate([[3, 4], [4], [2]])]
    weight, bias, rare = parameters
    optimizer = make(parameters)
    for step in range(steps):
        x = paddle.to_tensor(np.random.default_rng(step).uniform(-2, 2, (5, 3)).astype(dtype))
        loss = ((x @ weight + bias - 1) ** 2).mean()
        (loss + (rare**2).sum() if step == 0 else loss).backward()
        optimizer.step()
        optimizer.clear_grad()
    state = optimizer.state_dict()
    found = {
        key.replace(p.name, str(at)): state[key]
        for at, p in enumerate(parameters)
        for key in state
        if key.startswith(p.name + "_")
    }
    return parameters, sorted(found), [found[key] for key in sorted(found)]


def optimizer_row(
    kind, label="default", rate=0.05, dtype="float32", attrs=({}, {}, {}), groups=None, tolerance=None, **options
):
    def make(parameters):
        listed = parameters if groups is None else [{"params": parameters[:1]}, {"params": parameters[1:], **groups}]
        return getattr(paddle.optimizer, kind)(rate, parameters=listed, **options)

    return row(f"{kind}-{label}", lambda: descend(make, dtype=dtype, attrs=attrs), tolerance_=tolerance)


def minimize_rosenbrock(**options):
    point = paddle.create_parameter([2], "float64", default_initializer=nn.initializer.Assign(np.array([-1.0, 1.5])))
    optimizer = paddle.optimizer.LBFGS(parameters=[point], **options)

    def closure():
        optimizer.clear_grad()
        loss = (1 - point[0]) ** 2 + 10 * (point[1] - point[0] ** 2) ** 2
        loss.backward()
        return loss

    return [optimizer.step(closure) for _ in range(2)], point


def rates(make, steps=11):
    schedule, found = make(), []
    for _ in range(steps):
        found.append(float(schedule()))
        schedule.step()
    return found, sorted(schedule.state_dict())


def plateau(**options):
    schedule, found = lr.ReduceOnPlateau(1.0, patience=1, factor=0.5, **options), []
    for metric in (5, 4, 4, 4.1, 3.99, 4, 4, 3, 3, 3, 3, 3, 3, 3):
        schedule.step(float(metric))
        found.append(float(schedule()))
    return found


SCHEDULES = {
    "cosine": lambda: lr.CosineAnnealingDecay(1.0, 4, 0.1),
    "lambda": lambda: lr.LambdaDecay(1.0, lambda epoch: 0.5**epoch),
    "exponential": lambda: lr.ExponentialDecay(1.0, 0.5, last_epoch=2),
    "warmup": lambda: lr.LinearWarmup(lr.StepDecay(1.0, 2), 3, 0.0, 1.0),
    "warmup-constant": lambda: lr.LinearWarmup(0.5, 3, 0.1, 1.0),
    "multistep": lambda: lr.MultiStepDecay(1.0, [2, 4], 0.5),
    "noam": lambda: lr.NoamDecay(4, 3, 2.0),
    "one-cycle": lambda: lr.OneCycleLR(1.0, 11),
    "one-cycle-three": lambda: lr.OneCycleLR(1.0, 11, three_phase=True, anneal_strategy="linear"),
    "piecewise": lambda: lr.PiecewiseDecay([2, 4], [1.0, 0.5, 0.1]),
    "restarts": lambda: lr.CosineAnnealingWarmRestarts(1.0, 2, 2, 0.1),
    "restarts-even": lambda: lr.CosineAnnealingWarmRestarts(1.0, 3),
    "cyclic": lambda: lr.CyclicLR(0.1, 1.0, 2, 3, mode="triangular2"),
    "cyclic-exp": lambda: lr.CyclicLR(0.1, 1.0, 2, mode="exp_range", exp_gamma=0.9),
    "cyclic-function": lambda: lr.CyclicLR(0.1, 1.0, 2, scale_fn=lambda cycle: 1 / cycle),
    "inverse": lambda: lr.InverseTimeDecay(1.0, 0.5),
    "linear": lambda: lr.LinearLR(1.0, 4, 0.5, 0.1),
    "multiplicative": lambda: lr.MultiplicativeDecay(1.0, lambda epoch: 1 / (epoch + 1)),
    "natural": lambda: lr.NaturalExpDecay(1.0, 0.5),
    "polynomial": lambda: lr.PolynomialDecay(1.0, 3, 0.1, 2.0),
    "polynomial-cycle": lambda: lr.PolynomialDecay(1.0, 3, 0.1, 2.0, True),
    "bad-rate": lambda: lr.StepDecay("1", 2),
    "bad-gamma": lambda: lr.StepDecay(1.0, 2, 1.5),
    "bad-milestones": lambda: lr.MultiStepDecay(1.0, [4, 2]),
    "bad-period": lambda: lr.CosineAnnealingDecay(1.0, 2.5),
    "bad-warmup": lambda: lr.LinearWarmup(1.0, 0, 0.0, 1.0),
}


class ScaledTanh(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x, scale, y):
        out = paddle.tanh(x)
        ctx.save_for_backward(out, y)
        ctx.scale = scale
        return out * y * scale, out

    @staticmethod
    def backward(ctx, first, second):
        out, y = ctx.saved_tensor()
        return (first * y * ctx.scale + second) * (1 - out * out), first * out * ctx.scale


def second_order(x, y):
    (first,) = paddle.grad((x**3 * y).sum(), x, create_graph=True)
    return first, paddle.grad(first, [x, y], paddle.full_like(x, 2))


def blocked(x):
    inner = x * x
    return paddle.grad(inner * x, x, no_grad_vars=[inner])


def clipped_in_place(clip, *args):
    parameters = [fixed([3, 4], 0), fixed([4], 1)]
    sum((p**2).sum() for p in parameters).backward()
    return clip(parameters, *args), [p.grad for p in parameters]


def linear(seed=0):
    layer = nn.Linear(3, 4)
    layer.set_state_dict({"weight": fixed([3, 4], seed), "bias": fixed([4], seed + 1)})
    return layer


def weight_normed(x, dim):
    layer = nn.utils.weight_norm(linear(), dim=dim)
    out = layer(x)
    (out**2).sum().backward()
    found = [out, layer.weight_g, layer.weight_g.grad, layer.weight_v.grad, list(layer.state_dict())]
    return found, nn.utils.remove_weight_norm(layer)(x), list(layer.state_dict())


def spectral_normed(x):
    layer = nn.utils.spectral_norm(linear(), n_power_iterations=60)
    out = layer(x)
    out.sum().backward()
    return out, layer.weight_orig.grad, list(layer.state_dict())


def measured(metric, *batch):
    for _ in range(2):
        computed = metric.compute(*batch)
        metric.update(*(computed if isinstance(computed, tuple) else [computed]))
    return np.array(metric.accumulate(), "float64").tolist(), metric.name()


class Points(paddle.io.Dataset):
    def __len__(self):
        return 10

    def __getitem__(self, index):
        return np.random.default_rng(index).uniform(-1, 1, 3).astype("float32"), np.array([index % 4])


def fitted(rate=0.5, callbacks=list, **options):
    model = paddle.Model(linear())
    optimizer = paddle.optimizer.Momentum(rate() if callable(rate) else rate, parameters=model.parameters())
    model.prepare(optimizer, nn.CrossEntropyLoss(), paddle.metric.Accuracy(topk=(1, 2)))
    model.fit(Points(), Points(), 4, shuffle=False, verbose=0, callbacks=callbacks(), **options)
    result = {name: float(np.ravel(value)[0]) for name, value in model.evaluate(Points(), 4, verbose=0).items()}
    scores = model.predict(Points(), 4, stack_outputs=True, verbose=0)[0]
    return model.parameters(), list(result), result, paddle.to_tensor(scores), float(optimizer.get_lr())


def initialized(initializer, shape):
    return paddle.create_parameter(shape, "float32", default_initializer=initializer)


def spread(initializer, shape):
    """Coarse statistics, since the draws are not Paddle's."""
    values = initialized(initializer, shape).numpy()
    return [float(np.log(figure)) for figure in (values.std(), np.quantile(abs(values), 0.95))], float(values.mean())


KINDS = [
    "SGD",
    "Momentum",
    "Adam",
    "AdamW",
    "Adamax",
    "Adagrad",
    "Adadelta",
    "RMSProp",
    "Lamb",
    "NAdam",
    "ASGD",
    "Rprop",
]
L1, L2 = paddle.regularizer.L1Decay, paddle.regularizer.L2Decay
init = nn.initializer
OWN_SETTINGS = ({"learning_rate": 0.3}, {"regularizer": L1(0.2), "need_clip": False}, {"regularizer": L2(0.4)})

CASES = [
    *[optimizer_row(kind) for kind in KINDS],
    *[optimizer_row(kind, "decay", weight_decay=0.1) for kind in KINDS if kind not in ("Lamb", "Rprop")],
    *[
        optimizer_row(kind, "own-settings", attrs=OWN_SETTINGS, grad_clip=nn.ClipGradByGlobalNorm(0.5))
        for kind in KINDS[:4]
    ],
    *[
        optimizer_row(kind, "groups", groups={"learning_rate": 0.5, "weight_decay": 0.3}, weight_decay=0.1)
        for kind in KINDS[:4]
    ],
    optimizer_row("SGD", "groups-own-settings", attrs=OWN_SETTINGS, groups={"weight_decay": 0.3}, weight_decay=0.1),
    optimizer_row("Adam", "groups-betas", groups={"epsilon": 0.1, "grad_clip": nn.ClipGradByValue(0.1)}),
    optimizer_row("Momentum", "groups-momentum", groups={"momentum": 0.3}),
    optimizer_row("RAdam", tolerance=2e-3, weight_decay=0.1),
    optimizer_row("SGD", "l1", weight_decay=L1(0.1)),
    optimizer_row("SGD", "clip-value", grad_clip=nn.ClipGradByValue(0.3, -0.1)),
    optimizer_row("SGD", "clip-norm", grad_clip=nn.ClipGradByNorm(0.7)),
    optimizer_row("SGD", "clip-groups", groups={}, grad_clip=nn.ClipGradByGlobalNorm(0.5)),
    optimizer_row("Momentum", "nesterov", momentum=0.5, use_nesterov=True),
    optimizer_row("Adam", "betas", beta1=0.5, beta2=0.8, epsilon=0.01, amsgrad=True),
    optimizer_row("Adam", "float64", dtype="float64"),
    optimizer_row("Adam", "bad-beta", beta1=1.0),
    optimizer_row("AdamW", "chosen", weight_decay=0.5, apply_decay_param_fun=lambda name: False),
    optimizer_row("Adagrad", "start", initial_accumulator_value=0.5, epsilon=0.1),
    optimizer_row("RMSProp", "centered", centered=True, momentum=0.5, rho=0.8),
    optimizer_row("Lamb", "excluded", exclude_from_weight_decay_fn=lambda p: p.ndim == 1, lamb_weight_decay=0.2),
    optimizer_row("Lamb", "always", lamb_weight_decay=0.0, always_adapt=True),
    optimizer_row("ASGD", "ring", batch_num=3),
    optimizer_row("Rprop", "limits", learning_rate_range=(0.02, 0.07), etas=(0.3, 1.5)),
    optimizer_row("SGD", "bad-clip", grad_clip=3),
    row("LBFGS-plain", minimize_rosenbrock, learning_rate=0.5, max_iter=5, history_size=3, tolerance_=1e-4),
    row("LBFGS-wolfe", minimize_rosenbrock, max_iter=4, max_eval=30, line_search_fn="strong_wolfe", tolerance_=1e-4),
    *[row(f"schedule-{label}", rates, make) for label, make in SCHEDULES.items()],
    row("plateau", plateau),
    row("plateau-options", plateau, threshold=0.5, threshold_mode="abs", cooldown=2, min_lr=0.2),
    row("plateau-max", plateau, mode="max"),
    Case(
        "PyLayer", lambda x, y: ScaledTanh.apply(x, 3.0, y), floats(2, 3), floats(2, 3), routes_=("eager", "to_static")
    ),
    Case("PyLayer-one-output", lambda x, y: ScaledTanh.apply(x, 3.0, y)[0], floats(3), floats(3), routes_=("eager",)),
    row("grad-second-order", second_order, floats(3), floats(3)),
    row("grad-blocked", blocked, floats(3)),
    row("grad-unused", lambda x, y: paddle.grad(x * 2, [x, y], allow_unused=True), floats(2), floats(2)),
    row("grad-unused-refused", lambda x, y: paddle.grad(x * 2, [x, y]), floats(2), floats(2)),
    row("jacobian", lambda x, m: paddle.autograd.jacobian(paddle.sin(m @ x), x)[:], floats(3), floats(2, 3)),
    row(
        "jacobian-indexed", lambda x: paddle.autograd.jacobian(x * x.sum(1, keepdim=True), x, 0)[:, 1, 1:], floats(2, 3)
    ),
    row("jacobian-matrix", lambda x: paddle.autograd.jacobian(x * 2, x)[:], floats(2, 3)),
    row(
        "hessian",
        lambda x, y: [h[:] for hs in paddle.autograd.hessian(x.sin().sum() * y.exp().sum(), [x, y]) for h in hs],
        floats(3),
        floats(2),
    ),
    row("hessian-batched", lambda x: paddle.autograd.hessian((x**3).sum(1), x, 0)[:], floats(2, 3)),
    row("clip_grad_norm_", clipped_in_place, nn.utils.clip_grad_norm_, 1.0),
    row("clip_grad_norm_-inf", clipped_in_place, nn.utils.clip_grad_norm_, 1.0, float("inf")),
    row("clip_grad_norm_-1", clipped_in_place, nn.utils.clip_grad_norm_, 100.0, 1),
    row("clip_grad_value_", clipped_in_place, nn.utils.clip_grad_value_, 0.5),
    row("parameters_to_vector", lambda: nn.utils.parameters_to_vector(linear().parameters())),
    *[row(f"weight_norm-{dim}", weight_normed, floats(2, 3), dim) for dim in (0, 1, None)],
    row("spectral_norm", spectral_normed, floats(2, 3), tolerance_=1e-3),
    row("Accuracy", lambda x, y: measured(paddle.metric.Accuracy((1, 3)), x, y), floats(9, 5), ints(9, 1)),
    row("Accuracy-flat", lambda x, y: measured(paddle.metric.Accuracy(), x, y), floats(9, 5), ints(9)),
    row("Accuracy-one-hot", lambda x, y: measured(paddle.metric.Accuracy(), x, y), floats(9, 3), floats(9, 3)),
    *[
        row(
            kind,
            lambda x, y, kind=kind: measured(getattr(paddle.metric, kind)(), x, y),
            given([0.1, 0.5, 0.7, 0.9, 0.2, 0.8]),
            given([0, 1, 1, 0, 1, 1], "int64"),
        )
        for kind in ("Precision", "Recall")
    ],
    row(
        "Auc",
        lambda x, y: measured(paddle.metric.Auc(num_thresholds=7), x, y),
        floats(30, 2, low=0, high=1),
        ints(30, 1, high=2),
    ),
    row("accuracy", lambda x, y: paddle.metric.accuracy(x, y, k=2), floats(9, 5), ints(9, 1)),
    row("fit", fitted, epochs=2),
    row("fit-accumulated", fitted, epochs=2, accumulate_grad_batches=2),
    row("fit-scheduled", fitted, lambda: lr.StepDecay(0.5, 2, 0.5), epochs=2),
    row(
        "fit-stopped",
        fitted,
        callbacks=lambda: [paddle.callbacks.EarlyStopping(patience=2, min_delta=5, verbose=0)],
        epochs=6,
    ),
    row(
        "fit-plateau",
        lambda: (
            fitted(
                callbacks=lambda: [paddle.callbacks.ReduceLROnPlateau(patience=1, min_delta=5, cooldown=2, verbose=0)],
                epochs=6,
            )[-1]
            * 1e3
        ),
    ),
    row(
        "summary",
        lambda: {k: int(v) for k, v in paddle.summary(nn.Sequential(linear(), nn.BatchNorm1D(4)), (2, 3)).items()},
    ),
    row("Dirac", initialized, init.Dirac(2), [4, 3, 2]),
    *[
        row(f"spread-{label}-{len(shape)}", spread, initializer, shape, tolerance_=0.02)
        for shape in ([100, 400], [100, 50, 3, 3])
        for label, initializer in {
            "default": None,
            "xavier-normal": init.XavierNormal(gain=2.0),
            "xavier-fans": init.XavierUniform(3, 9),
            "kaiming-normal": init.KaimingNormal(mode="fan_out"),
            "kaiming-leaky": init.KaimingUniform(negative_slope=1.0, nonlinearity="leaky_relu"),
            "truncated": init.TruncatedNormal(0.5, 0.5, -1.0, 1.0),
            "truncated-narrow": init.TruncatedNormal(0.0, 2.0, -0.5, 1.0),
            "truncated-tail": init.TruncatedNormal(0.0, 1.0, -9.0, -2.0),
            "normal": init.Normal(1.0, 0.3),
            "uniform": init.Uniform(-0.2, 0.6),
            "orthogonal": init.Orthogonal(3.0),
        }.items()
    ],
]
