"""What converted code calls. On plain values all of it is plain Python; on symbolic tensors it builds regions."""

from oarlock.capture.runtime.calls import callee, collect, generate
from oarlock.capture.runtime.conversion import handling
from oarlock.capture.runtime.frames import Frame
from oarlock.capture.runtime.lists import assignable, indexable
from oarlock.capture.runtime.logic import Choice, both, choose, compare, either, fails, negation, truth
from oarlock.capture.runtime.mutables import changing
from oarlock.capture.runtime.slots import assigning, assigning_global, bound, reading, setting
