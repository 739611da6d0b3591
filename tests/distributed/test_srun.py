"""Tasks that `srun` started without a PMI."""

import pytest

import paddle
import paddle.distributed as dist


@pytest.fixture(autouse=True)
def second_of_four_tasks(monkeypatch):
    for name, value in {"SLURM_PROCID": "1", "SLURM_NTASKS": "4", "SLURM_STEP_NUM_TASKS": "4"}.items():
        monkeypatch.setenv(name, value)


def test_a_task_knows_its_rank_and_never_trains_alone():
    assert (dist.get_rank(), dist.get_world_size()) == (1, 4)
    for start in (dist.init_parallel_env, lambda: paddle.DataParallel(paddle.nn.Linear(1, 1))):
        with pytest.raises(RuntimeError, match="srun --mpi"):
            start()


@pytest.mark.parametrize(
    "setting", [("PADDLE_TRAINERS_NUM", "1"), ("SLURM_PTY_PORT", "1"), ("SLURM_STEP_NUM_TASKS", "")], ids=str
)
def test_separate_jobs_a_shell_and_a_batch_script_work_alone(setting, monkeypatch):
    monkeypatch.setenv(*setting)
    dist.barrier()
    assert (dist.get_rank(), dist.get_world_size()) == (0, 1)
