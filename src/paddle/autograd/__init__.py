"""Automatic differentiation."""

from paddle.autograd.backward_mode import backward, grad
from paddle.autograd.matrices import hessian, jacobian
from paddle.autograd.modes import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from paddle.autograd.py_layer import PyLayer, PyLayerContext
from paddle.autograd.saved_hooks import saved_tensors_hooks

Function = PyLayer
