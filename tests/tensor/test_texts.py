"""Tensors of text, made as PaddleNLP makes them. The values are those of PaddlePaddle 3.3.1."""

import copy

import pytest

import paddle

KINDS = paddle.base.core.VarDesc.VarType


def tokenizer(vocabulary):
    x, layer = paddle.Tensor(KINDS.RAW, [], "v", KINDS.VOCAB, True), paddle.nn.Layer()
    x.value().set_vocab(vocabulary)
    layer.register_buffer("vocab", x)
    return layer


def test_strings_and_vocabularies():
    x, vocabulary = paddle.Tensor(KINDS.STRING, [], "text", KINDS.STRINGS, False), tokenizer({"a": 1, "é": 0}).vocab
    x.value().set_string_list(["a", "b", "c"])
    assert (x.dtype, x.shape, x.type, x.name, x.persistable) == (paddle.pstring, [3], KINDS.STRINGS, "text", False)
    assert (vocabulary.dtype, vocabulary.shape, vocabulary.type) == (paddle.raw, [2], KINDS.VOCAB)
    assert copy.deepcopy(vocabulary).get_map_tensor() == {"a": 1, "é": 0} and vocabulary.persistable
    with pytest.raises(ValueError, match="no vocabulary"):
        x.get_map_tensor()


def test_a_vocabulary_is_saved_and_loaded(tmp_path):
    paddle.save(tokenizer({"a": 1, "é": 0}).state_dict(), tmp_path / "state")
    state, other = paddle.load(tmp_path / "state"), tokenizer({"x": 5, "y": 6})
    assert state == {"vocab": {"a": 1, "é": 0}}
    assert other.set_state_dict(state) == ([], [])
    assert other.vocab.get_map_tensor() == state["vocab"]


def test_text_and_numbers_do_not_mix():
    x = tokenizer({"a": 1}).vocab
    for use in (x.numpy, lambda: paddle.Tensor().set_string_list([1]), lambda: paddle.zeros([1], paddle.pstring)):
        with pytest.raises(TypeError):
            use()
    with pytest.raises(TypeError):
        x + x
    with pytest.raises(ValueError, match="holds numbers"):
        paddle.ones([2]).set_vocab({})
