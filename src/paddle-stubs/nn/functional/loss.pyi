# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import binary_cross_entropy as binary_cross_entropy
from paddle.nn.functional import binary_cross_entropy_with_logits as binary_cross_entropy_with_logits
from paddle.nn.functional import dice_loss as dice_loss
from paddle.nn.functional import gaussian_nll_loss as gaussian_nll_loss
from paddle.nn.functional import kl_div as kl_div
from paddle.nn.functional import l1_loss as l1_loss
from paddle.nn.functional import log_loss as log_loss
from paddle.nn.functional import mse_loss as mse_loss
from paddle.nn.functional import multi_label_soft_margin_loss as multi_label_soft_margin_loss
from paddle.nn.functional import poisson_nll_loss as poisson_nll_loss
from paddle.nn.functional import sigmoid_focal_loss as sigmoid_focal_loss
from paddle.nn.functional import smooth_l1_loss as smooth_l1_loss
from paddle.nn.functional import soft_margin_loss as soft_margin_loss
from paddle.nn.functional import square_error_cost as square_error_cost
