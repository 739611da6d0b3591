"""The settings of fleet."""

from __future__ import annotations

import copy
from typing import Any

from paddle.base.modes import mode


class _Options(dict[str, Any]):
    """The settings of one kind of parallelism, as keys or as attributes. One that was never set is False."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.get(name, False)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def _merged(before: Any, value: Any) -> Any:
    if not isinstance(before, dict):
        return value
    return type(before)({**before, **{key: _merged(before.get(key), each) for key, each in value.items()}})


_DYNAMIC_DEGREES = ("mp_degree", "pp_degree", "sharding_degree")
_WITH_EFFECT = {
    "find_unused_parameters": False,
    "fuse_grad_size_in_MB": 32,
    "last_comm_group_size_MB": 1,
    "pipeline": False,
    "pipeline_configs": {"micro_batch_size": None, "accumulate_steps": 1},
    "hybrid_configs": {
        "dp_degree": -1,
        "mp_degree": 1,
        "pp_degree": 1,
        "sharding_degree": 1,
        "sep_degree": 1,
        "order": ["dp", "pp", "sharding", "sep", "mp"],
        "mp_configs": _Options(need_broadcast_data=True),
        "pp_configs": _Options(),
        "sharding_configs": _Options(),
    },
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
        vars(self)[name] = _merged(getattr(self, name), value)

    def __repr__(self) -> str:
        return f"DistributedStrategy({ {name: value for name, value in vars(self).items() if value} })"

    def _degrees(self) -> set[str]:
        """The names of those above one."""
        return {name for name, n in self.hybrid_configs.items() if name.endswith("_degree") and n not in (-1, 1)}

    def is_hybrid(self) -> bool:
        return bool(self._degrees() - {"dp_degree"})

    def check(self) -> None:
        """Refuses what Oarlock would not do."""
        asked = [name for name in f"{_REFUSED} {_REFUSED_IN_PROGRAMS * mode.static}".split() if getattr(self, name)]
        asked += sorted(self._degrees() - {"dp_degree", *(() if mode.static else _DYNAMIC_DEGREES)})
        if asked:
            raise NotImplementedError(
                f"the strategy's {', '.join(asked)} is not supported: fleet here has data parallelism, pipelines of "
                f"static Programs, and in dynamic mode the {', '.join(_DYNAMIC_DEGREES)} of hybrid_configs"
            )
