"""How a parameter is to be made and trained."""

from __future__ import annotations

from typing import Any


class ParamAttr:
    """A parameter's name, initializer, factor on the learning rate and regularizer, and whether it is trained.

    Args:
        initializer: One of `paddle.nn.initializer`.
        learning_rate: The factor on the optimizer's rate.
        regularizer: It takes the place of the optimizer's `weight_decay`.
        trainable: If false, the parameter gets no gradient.
        need_clip: Whether the optimizer's `grad_clip` applies.

    >>> attr = paddle.ParamAttr(initializer=paddle.nn.initializer.Constant(2.0))
    >>> paddle.nn.Linear(1, 2, weight_attr=attr).weight.tolist()
    [[2.0, 2.0]]
    """

    def __init__(
        self,
        name: str | None = None,
        initializer: Any = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = True,
        need_clip: bool = True,
    ) -> None:
        if not isinstance(name, str | None):
            raise TypeError(f"ParamAttr: name must be a string, not a {type(name).__name__}")
        if name == "":
            raise ValueError("ParamAttr: name can't be empty")
        if not isinstance(learning_rate, int | float):
            raise TypeError(f"ParamAttr: learning_rate must be a number, not a {type(learning_rate).__name__}")
        if initializer is not None and not callable(initializer):
            raise TypeError(f"ParamAttr: initializer must be an Initializer, not a {type(initializer).__name__}")
        self.name = name
        self.initializer = initializer
        self.learning_rate = learning_rate
        self.regularizer = regularizer
        self.trainable = trainable
        self.do_model_average = do_model_average
        self.need_clip = need_clip

    @staticmethod
    def _to_attr(arg: Any) -> Any:
        """A ParamAttr from one of the things that stand for it, or False for no parameter."""
        from paddle.nn.initializer import Initializer
        from paddle.regularizer import WeightDecayRegularizer

        if arg is None or arg is True:
            return ParamAttr()
        if arg is False or isinstance(arg, ParamAttr):
            return arg
        if isinstance(arg, list | tuple):
            return [ParamAttr._to_attr(each) for each in arg]
        for kind, keyword in ((str, "name"), (Initializer, "initializer"), (WeightDecayRegularizer, "regularizer")):
            if isinstance(arg, kind):
                return ParamAttr(**{keyword: arg})  # type: ignore[arg-type]
        raise TypeError(f"a {type(arg).__name__} can't stand for a ParamAttr")
