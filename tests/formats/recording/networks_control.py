"""Networks whose Python control flow is converted when they are exported."""

from case_table import H, Input, N, T, case, floats

import paddle as P

SIGNED = Input((N, 3), "float32", lambda shape, random: random.rand(*shape) * (1 if shape[0] == 1 else -1))


def if_without_else(x):
    y = x * 2
    if x.sum() > 0:
        y = y + 1
    return y


def if_nested(x):
    if x.sum() > 0:
        y, z = x + 1, x
    elif x.min() < -5:
        y, z = x - 1, x * 3
    else:
        y, z = x * x, -x
    return y, z


def if_changes_shape(x):
    if x.sum() > 0:
        y = P.concat([x, x])
    else:
        y = x[:1]
    return y * 2


def if_on_a_size(x):
    if P.shape(x)[0] > 1:
        return x.sum(0)
    return x[0] * 5


def if_assigns_slice(x):
    y = x + 1
    if x.sum() > 0:
        y[:, 1] = 7.0
    return y


def loop_until_small(x):
    while x.max() > 1:
        x = x / 2
    return x


def loop_with_break(x):
    total = P.zeros([2])
    for i in range(P.shape(x)[0]):
        if total.abs().sum() > 3:
            break
        total = total + x[i]
    return total


def loop_nested(x):
    total = P.zeros([2])
    for i in range(P.shape(x)[0]):
        for j in range(i):
            total = total + x[i] * x[j]
    return total


def loop_appends(x):
    rows = []
    for i in range(P.shape(x)[0]):
        rows.append(x[i] * 2)
    return P.stack(rows), P.concat(rows), rows[1]


def loop_grows_a_tensor(x):
    tokens = x[:, :1]
    for i in range(P.shape(x)[1]):
        tokens = P.concat([tokens, tokens.mean(1, keepdim=True) + x[:, i : i + 1]], 1)
    return tokens


def loop_fills_a_tensor(x):
    out = P.zeros_like(x)
    state = x[:, 0]
    for i in range(P.shape(x)[1]):
        state = P.tanh(state + x[:, i])
        out[:, i] = state
    return out


def loop_sets_a_new_name(x):
    for i in range(P.shape(x)[0]):
        last = x[i] * 3
    return last


def loop_filters_rows(x):
    kept = []
    for i in range(P.shape(x)[0]):
        kept.append(P.masked_select(x[i], x[i] > 0))
    return P.concat(kept)


def loop_collects_ragged_pieces(x):
    pieces = []
    for i in range(P.shape(x)[0]):
        pieces.append(x[: i + 1] * 2)
    return P.concat(pieces), pieces[1]


def loop_collects_in_a_branch(x):
    kept = [x[0] * 3]
    for i in range(P.shape(x)[0]):
        if x[i].sum() > 0:
            kept.append(x[i] + kept[-1])
    return P.stack(kept, 1)


def loop_repeats_rows(x):
    counts, pieces = (x[:, 0] > 0).astype("int32") + 1, []
    for i in range(P.shape(x)[0]):
        pieces.append(P.expand(x[i : i + 1], [counts[i : i + 1], 2]))
    return P.concat(pieces)


def loop_pops(x):
    rows = []
    for i in range(P.shape(x)[0]):
        rows.append(x[i] * 2)
        rows.append(x[i] * 3)
    last, first = rows.pop(), rows.pop(0)
    return P.concat(rows), first, last


def loop_writes_an_array_backwards(x):
    def step(at, array):
        P.tensor.array_write(P.gather(x, at), count - 1 - at, array)
        return at + 1, array

    count, start = P.shape(x)[:1].astype("int64"), [P.zeros([1], "int64"), P.tensor.create_array("float32")]
    _, array = P.static.nn.while_loop(lambda at, _: at < count, step, start)
    return P.concat(array), P.tensor.array_read(array, count - 2), P.tensor.array_length(array).reshape([1])


def asserts(x):
    assert x.abs().max() < 5
    return x + 1


for function, spec in [
    (if_without_else, SIGNED),
    (if_nested, SIGNED),
    (if_changes_shape, SIGNED),
    (if_on_a_size, SIGNED),
    (if_assigns_slice, SIGNED),
    (loop_until_small, floats(N, 3, low=3, high=40)),
    (loop_with_break, floats(H, 2)),
    (loop_nested, floats(T, 2)),
    (loop_appends, floats(T, 2)),
    (loop_grows_a_tensor, floats(N, T, 2)),
    (loop_fills_a_tensor, floats(N, T, 2)),
    (loop_sets_a_new_name, floats(T, 2)),
    (loop_filters_rows, floats(T, 2)),
    (loop_collects_ragged_pieces, floats(T, 2)),
    (loop_collects_in_a_branch, floats(T, 2)),
    (loop_repeats_rows, floats(T, 2)),
    (loop_pops, floats(T, 2)),
    (asserts, SIGNED),
]:
    case(function.__name__, function, spec, converted=True)
case("loop_writes_an_array_backwards", loop_writes_an_array_backwards, floats(T, 2))
