"""A mypy plug-in. mypy ignores what a class decorator returns, and `@primitive` returns an object, not a class."""

from collections.abc import Callable

from mypy.nodes import FuncDef
from mypy.plugin import ClassDefContext, Plugin


def _as_object(context: ClassDefContext) -> bool:
    for statement in context.cls.defs.body:
        if isinstance(statement, FuncDef):
            statement.is_static = True  # a rule takes no `self`
    context.cls.info.fallback_to_any = context.cls.info.meta_fallback_to_any = True
    return True


class Primitives(Plugin):
    def get_class_decorator_hook(self, fullname: str) -> Callable[[ClassDefContext], bool] | None:
        return _as_object if fullname == "oarlock.eager.primitive.primitive" else None


def plugin(version: str) -> type[Plugin]:
    return Primitives
