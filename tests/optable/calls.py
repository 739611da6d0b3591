"""Notes which of some functions and classes really run."""

import collections
import contextlib
import inspect
import sys
import threading

from paddle.nn import Layer


def _working_methods(kind):
    """The methods whose call shows a class at work: `forward` for a layer, and else any."""
    if issubclass(kind, Layer) and kind.forward is not Layer.forward:
        return [kind.forward]
    members = [inspect.getattr_static(kind, name, None) for name in dir(kind)]
    return filter(inspect.isfunction, [getattr(each, "__func__", each) for each in members])


def _classes_of_self(frame):
    code = frame.f_code
    first = frame.f_locals.get(code.co_varnames[0]) if code.co_varnames else None
    if not code.co_argcount and isinstance(first, tuple) and first:  # a decorator's `*args`
        first = first[0]
    return (first if isinstance(first, type) else type(first)).__mro__


@contextlib.contextmanager
def watched(things):
    """Gives the set of `things` that have not run, which shrinks as they do.

    The functions that one factory makes share their code, so their closures tell them apart.
    """
    idle, functions, classes = set(things), collections.defaultdict(dict), collections.defaultdict(set)
    for thing in idle:
        if inspect.isfunction(thing):
            closure = tuple(id(cell.cell_contents) for cell in thing.__closure__ or ())
            functions[id(thing.__code__)].setdefault(closure, []).append(thing)
        else:
            for method in _working_methods(thing):
                classes[id(method.__code__)].add(thing)

    def note(frame, event, _):
        code = frame.f_code
        if waiting := functions.get(id(code)):
            variables = frame.f_locals
            idle.difference_update(waiting.pop(tuple([id(variables.get(name)) for name in code.co_freevars]), ()))
        if waiting := classes.get(id(code)):
            ran = waiting.intersection(_classes_of_self(frame))
            waiting -= ran
            idle.difference_update(ran)

    before = sys.gettrace(), threading.gettrace()
    sys.settrace(note)  # It returns None, so it hears of calls and not of lines.
    threading.settrace(note)
    try:
        yield idle
    finally:
        sys.settrace(before[0])
        threading.settrace(before[1])
