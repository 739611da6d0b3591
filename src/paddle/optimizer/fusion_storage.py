"""Paddle's switch that keeps an optimizer's state in one buffer of a GPU, for other processes to map."""

from __future__ import annotations

from typing import Any


class FusionStorageSwitch:
    """It has no effect, as on PaddlePaddle's CPU: the state stays in its own tensors, and there is no buffer."""

    fused_buffer_version = 0
    fused_states_buffer = fused_states_buffer_ipc_meta = None
    fused_states_accumulators_meta = fused_states_master_weights_meta = None

    def use_fusion_storage(self) -> None:
        """Has no effect."""

    need_refuse = reset_need_refuse = use_fusion_storage

    def set_merged_model_params(self, merged_model_params: Any) -> None:
        """Names the parameters that would join the buffer."""
        self.merged_model_params = merged_model_params
