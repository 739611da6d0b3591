"""The ways in which a row can be run. Each takes the case and gives its outcome."""

import paddle
from oarlock.eager.state import filtered

ROUTES = {}


def route(function):
    ROUTES[function.__name__] = function
    return function


@route
def eager(case):
    return case.outcome()


@route
def decomposed(case):
    def expand(proceed, primitive, inputs, attrs):
        return primitive.decompose(*inputs, **attrs) if primitive.decompose else proceed(primitive, inputs, attrs)

    def call(*tensors):
        with filtered(expand):
            return case.call(*tensors)

    return case.outcome(call)


@route
def to_static(case):
    function = paddle.jit.to_static(case.call)
    case.outcome(function)  # a trace is compiled when it repeats
    return case.outcome(function)
