"""The backward pass over the tape."""

from oarlock.runtime.autograd.walk import add_hook, backward, gradients, keep_gradient, pull_back
