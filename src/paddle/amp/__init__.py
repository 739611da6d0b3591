"""Mixed precision. As in Paddle it is off on the CPU, where float32 is fastest, unless FLAGS_amp_on_cpu is set."""

from paddle.amp.auto_cast import (
    amp_guard,
    auto_cast,
    autocast,
    black_list,
    decorate,
    get_autocast_cpu_dtype,
    get_autocast_dtype,
    get_autocast_gpu_dtype,
    is_autocast_enabled,
    is_bfloat16_supported,
    is_float16_supported,
    white_list,
)
from paddle.amp.grad_scaler import AmpScaler, GradScaler
