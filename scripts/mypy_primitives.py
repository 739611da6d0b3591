"""A mypy plug-in. mypy ignores what a class decorator returns, and `@primitive` returns an object, not a class."""

from collections.abc import Callable

from mypy.nodes import FuncDef, TypeInfo
from mypy.plugin import ClassDefContext, FunctionContext, Plugin
from mypy.types import AnyType, Type, TypeOfAny

_PRIMITIVE = "oarlock.core.primitive.Primitive"


def _as_object(context: ClassDefContext) -> bool:
    for statement in context.cls.defs.body:
        if isinstance(statement, FuncDef):
            statement.is_static = True  # a rule takes no `self`
    context.cls.info.fallback_to_any = context.cls.info.meta_fallback_to_any = True
    context.cls.info.metaclass_type = context.api.named_type_or_none(_PRIMITIVE)
    return True


class Primitives(Plugin):
    def get_class_decorator_hook(self, fullname: str) -> Callable[[ClassDefContext], bool] | None:
        return _as_object if fullname == "oarlock.core.primitive.primitive" else None

    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        """Calling one gives its outputs, and not an instance."""
        info = getattr(self.lookup_fully_qualified(fullname), "node", None)
        metaclass = info.metaclass_type if isinstance(info, TypeInfo) else None
        is_primitive = metaclass is not None and metaclass.type.fullname == _PRIMITIVE
        return (lambda context: AnyType(TypeOfAny.special_form)) if is_primitive else None


def plugin(version: str) -> type[Plugin]:
    return Primitives
