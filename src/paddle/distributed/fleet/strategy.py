"""The settings of fleet."""

from __future__ import annotations

import copy
from typing import Any

from paddle.base.modes import mode

_WITH_EFFECT = {
    "find_unused_parameters": False,
    "fuse_grad_size_in_MB": 32,
    "last_comm_group_size_MB": 1,
    "pipeline": False,
    "pipeline_configs": {"micro_batch_size": None, "accumulate_steps": 1},
    "hybrid_configs": {"dp_degree": -1, "mp_degree": 1, "pp_degree": 1, "sharding_degree": 1, "sep_degree": 1},
}
_REFUSED = (
    "a_sync adaptive_localsgd asp auto dgc elastic fp16_allreduce gradient_merge heter_ccl_mode lamb lars localsgd "
    "qat semi_auto sharding tensor_parallel"
)
_REFUSED_IN_PROGRAMS = "amp sync_batch_norm"  # in dynamic mode the script does these itself, as in Paddle
_TUNING = (
    "build_strategy conv_workspace_size_limit cudnn_batchnorm_spatial_persistent cudnn_exhaustive_search "
    "execution_strategy fuse_all_reduce_ops fuse_grad_merge fuse_grad_size_in_num hierarchical_allreduce_inter_nranks "
    "nccl_comm_num recompute sync_nccl_allreduce use_hierarchical_allreduce without_graph_optimization"
)


class DistributedStrategy:
    """Settings for collective training. Assigning a dict of settings changes only the keys that it has."""

    def __init__(self) -> None:
        switches = f"{_REFUSED} {_REFUSED_IN_PROGRAMS} recompute".split()
        vars(self).update(dict.fromkeys([*switches, *_TUNING.split()], False), **copy.deepcopy(_WITH_EFFECT))
        vars(self).update({f"{name}_configs": {} for name in switches})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a DistributedStrategy has no setting {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        before = getattr(self, name)
        vars(self)[name] = {**before, **value} if isinstance(before, dict) else value

    def __repr__(self) -> str:
        return f"DistributedStrategy({ {name: value for name, value in vars(self).items() if value} })"

    def check(self, ranks: int) -> None:
        """Refuses what Oarlock would not do."""
        degrees = {name: n for name, n in self.hybrid_configs.items() if name.endswith("_degree") and n > 1}
        asked = [name for name in f"{_REFUSED} {_REFUSED_IN_PROGRAMS * mode.static}".split() if getattr(self, name)]
        asked += degrees.keys() - {"dp_degree"}
        if asked:
            raise NotImplementedError(
                f"the strategy's {', '.join(asked)} is not supported: fleet here has data parallelism, "
                "and pipelines of static Programs"
            )
        if degrees.get("dp_degree", ranks) != ranks:
            raise ValueError(f"the strategy's dp_degree is {degrees['dp_degree']}, and the job has {ranks} ranks")
