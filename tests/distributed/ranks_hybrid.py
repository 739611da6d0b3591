"""The combinations of kinds of parallelism, which take four ranks."""

import ranks_sharding
from distributed_jobs import run_checks
from parallel_models import train
from ranks_sharding import assert_losses, hybrid


def check_combinations():
    for mode, degrees in [
        ("eager", {"mp": 2, "dp": 2}),
        ("lazy", {"mp": 2, "sharding": 2}),
        ("whole", {"pp": 2, "mp": 2}),
        ("eager", {"pp": 4}),
    ]:
        model, optimizer, options = hybrid(mode, **degrees)
        assert_losses(train(model, optimizer, range(4), **options), slice(4), f"{degrees} {mode}")


def check_a_checkpoint_moves_between_layouts():
    ranks_sharding.check_a_checkpoint_moves_between_layouts()


def check_a_sharded_state_opens_in_one_process():
    ranks_sharding.check_the_whole_state_of_a_sharded_job_opens_in_one_process()


if __name__ == "__main__":
    run_checks(globals())
