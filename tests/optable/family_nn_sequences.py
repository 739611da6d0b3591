"""Attention, the Transformer, recurrent networks and decoding."""

import paddle
from optable.cases import floats, given
from optable.layer_cases import LayerCase, rows

nn = paddle.nn
QUERY, KEY = floats(2, 3, 2, 4), floats(2, 4, 2, 4)
SEEN = given([[[[1, 0, 1, 1], [1, 1, 0, 0], [0, 0, 1, 0]]]], "bool")
SOURCE, TARGET = floats(2, 4, 4), floats(2, 3, 4)
STEPS, LENGTHS = floats(3, 5, 2), given([5, 2, 3], "int64")
BLOCK = (4, 2, 3)


def with_cache(layer, x, *memory):
    """Two calls, of which the second sees the first through the cache."""
    cache = layer.gen_cache(memory[0] if memory else x)
    *_, cache = layer(x, *memory, cache=cache)
    return layer(x * 2, *memory, cache=cache)[0]


def new_state(cell, *inputs):
    return cell(*inputs)[1]


class Speller(nn.Layer):
    def __init__(self):
        super().__init__()
        self.embed, self.cell, self.head = nn.Embedding(5, 2), nn.LSTMCell(2, 3), nn.Linear(3, 5)

    def forward(self, hidden, **options):
        decoder = nn.BeamSearchDecoder(self.cell, 0, 1, 3, self.embed, self.head)
        ids, state, *lengths = nn.dynamic_decode(decoder, (hidden, hidden), **options)
        return ids, state.log_probs, state.lengths, lengths


CASES = [
    *rows(
        "scaled_dot_product_attention",
        QUERY,
        KEY,
        KEY,
        each=[{}, {"is_causal": True}, {"attn_mask": SEEN}, {"scale": 0.3}, {"dropout_p": 0.5, "training": False}],
    ),
    *rows("scaled_dot_product_attention", QUERY, KEY, KEY, tag="added-", attn_mask=floats(2, 1, 3, 4)),
    *rows("scaled_dot_product_attention", QUERY, KEY, KEY, tag="three-axes-", attn_mask=floats(2, 3, 4)),
    *rows("scaled_dot_product_attention", floats(1, 3, 4, 2), floats(1, 3, 2, 2), floats(1, 3, 2, 2), tag="grouped-"),
    *rows("scaled_dot_product_attention", *[floats(3, 2, 4)] * 3, tag="unbatched-"),
    *rows("flash_attention.flash_attention", QUERY, QUERY, QUERY, each=[{}, {"causal": True, "return_softmax": True}]),
    *rows("flash_attn_qkvpacked", floats(1, 3, 3, 2, 4), each=[{}, {"causal": True}]),
    LayerCase("self", "MultiHeadAttention", 4, 2).on(TARGET),
    LayerCase("weights", "MultiHeadAttention", 4, 2, kdim=2, vdim=3, need_weights=True).on(
        TARGET, floats(2, 4, 2), floats(2, 4, 3), SEEN
    ),
    LayerCase("added", "MultiHeadAttention", 4, 1, 0.5, bias_attr=False).on(TARGET, SOURCE, SOURCE, floats(3, 4)),
    LayerCase("cache", "MultiHeadAttention", 4, 2, call_=with_cache).on(TARGET),
    LayerCase("bad-heads", "MultiHeadAttention", 4, 3).on(TARGET),
    LayerCase("after", "TransformerEncoderLayer", *BLOCK, activation="gelu").on(TARGET),
    LayerCase("before", "TransformerEncoderLayer", *BLOCK, normalize_before=True, bias_attr=[False, None]).on(
        TARGET, floats(3, 3)
    ),
    LayerCase("masked", "TransformerDecoderLayer", *BLOCK, normalize_before=True).on(TARGET, SOURCE, None, SEEN),
    LayerCase(
        "cache",
        "TransformerEncoder",
        call_=with_cache,
        build_=lambda: nn.TransformerEncoder(nn.TransformerEncoderLayer(*BLOCK), 2),
    ).on(TARGET),
    LayerCase(
        "cache",
        "TransformerDecoder",
        call_=with_cache,
        build_=lambda: nn.TransformerDecoder(nn.TransformerDecoderLayer(*BLOCK), 2, nn.LayerNorm(4)),
    ).on(TARGET, SOURCE),
    LayerCase(
        "causal",
        "Transformer",
        4,
        2,
        1,
        1,
        3,
        bias_attr=[False, None],
        call_=lambda layer, x, y: layer(x, y, tgt_mask=layer.generate_square_subsequent_mask(3)),
    ).on(SOURCE, TARGET),
    LayerCase("relu", "SimpleRNNCell", 2, 3, "relu", call_=new_state).on(floats(3, 2), floats(3, 3)),
    LayerCase("fresh", "GRUCell", 2, 3, call_=new_state).on(floats(3, 2)),
    LayerCase("given", "LSTMCell", 2, 3, call_=new_state).on(floats(3, 2), (floats(3, 3), floats(3, 3))),
    LayerCase("frozen-bias", "LSTMCell", 2, 3, bias_ih_attr=False, call_=new_state).on(floats(3, 2)),
    LayerCase("no-width", "GRUCell", 2, 0).on(floats(3, 2)),
    LayerCase("reversed", "RNN", build_=lambda: nn.RNN(nn.GRUCell(2, 3), True)).on(STEPS, None, LENGTHS),
    LayerCase("time-major", "RNN", build_=lambda: nn.RNN(nn.LSTMCell(2, 3), time_major=True)).on(STEPS),
    LayerCase("mixed", "BiRNN", build_=lambda: nn.BiRNN(nn.SimpleRNNCell(2, 3), nn.GRUCell(2, 3))).on(
        STEPS, None, LENGTHS
    ),
    LayerCase("relu", "SimpleRNN", 2, 3, activation="relu", training_=True).on(STEPS, floats(1, 3, 3)),
    LayerCase("states", "LSTM", 2, 3, time_major=True, training_=True).on(
        floats(19, 2, 2), (floats(1, 2, 3), floats(1, 2, 3))
    ),
    LayerCase("projected", "LSTM", 2, 3, proj_size=2).on(floats(3, 2, 2)),
    LayerCase("bad-direction", "GRU", 2, 3, direction="backward").on(STEPS),
    LayerCase("beams", "BeamSearchDecoder", build_=Speller).on(
        floats(2, 3), max_step_num=4, gradients_=False, routes_=("eager",)
    ),
    LayerCase("lengths", "dynamic_decode", build_=Speller).on(
        floats(2, 3), max_step_num=2, output_time_major=True, return_length=True, gradients_=False, routes_=("eager",)
    ),
]
for name in ("SimpleRNN", "GRU", "LSTM"):
    CASES += [
        LayerCase("plain", name, 2, 3, training_=True).on(STEPS),
        LayerCase("deep", name, 2, 2, 2, "bidirect", training_=True).on(STEPS, None, LENGTHS),
    ]
