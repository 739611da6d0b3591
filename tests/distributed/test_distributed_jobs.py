"""Jobs of several ranks, under each of the three ways to start one."""

import re

import pytest
from distributed_jobs import HERE, finish, outcomes, run, start, starter
from systems import not_on_windows

JOBS = [
    ("mpiexec", 2, "ranks_collectives.py"),
    ("launch", 3, "ranks_collectives.py"),
    ("spawn", 2, "ranks_training.py"),
    ("launch", 2, "ranks_programs.py"),
    ("launch", 1, "ranks_programs.py"),
    ("mpiexec", 2, "ranks_sharding.py"),
    ("mpiexec", 4, "ranks_hybrid.py"),
]


@pytest.mark.parametrize(("kind", "ranks", "script"), JOBS)
def test_checks_pass_on_every_rank(kind, ranks, script, tmp_path):
    found = outcomes(kind, ranks, script, tmp_path)
    assert found and not any(found.values()), "\n".join(dict.fromkeys(found.values()))
    assert len(list(tmp_path.glob("log/workerlog.*"))) == ranks * (kind == "launch")


@pytest.mark.parametrize(
    ("kind", "how", "said"),
    [
        ("mpiexec", "raise", r"rank 1 ends the job.*in fail.*KeyError: 'the fault'"),
        ("mpiexec", "raise-early", r"rank 1 ends the job.*in fail.*KeyError: 'the fault'"),
        ("mpiexec", "exit", r"rank 1 ends the job: it exited with 3.*in fail"),
        ("mpiexec", "finish", r"rank 1 exited while this one waited.*same number of batches"),
        ("launch", "raise", r"in fail.*KeyError: 'the fault'.*rank 1 exited with 1; its log is .*workerlog\.1"),
        pytest.param("launch", "kill", r"rank 1 was killed by signal 9", marks=not_on_windows("has no SIGKILL")),
        ("launch", "vanish", r"rank 1 exited with 0 before the job had finished"),
        ("spawn", "raise", r"RuntimeError: rank 1 failed.*in fail.*KeyError: 'the fault'"),
    ],
)
def test_a_rank_that_fails_ends_the_job(kind, how, said, tmp_path):
    status, output = run([*starter(kind, 2), HERE / "ranks_faults.py", how, kind], tmp_path, timeout=60)
    assert status != 0 and re.search(said, output, re.DOTALL), output


def test_spawned_ranks_end_with_their_parent(tmp_path):
    job = start([*starter("spawn", 2), HERE / "ranks_faults.py", "orphan", "spawn"], tmp_path, TMPDIR=str(tmp_path))
    assert any("training" in line for line in job.stdout)
    job.kill()
    finish(job, tmp_path, timeout=60)


def test_the_example_resumes_where_it_stopped(tmp_path):
    def train(folder, epochs):
        example = HERE.parents[1] / "examples" / "train_distributed.py"
        options = ["--epochs", epochs, "--checkpoint", f"{folder}/state.pdparams", "--samples", 128]
        status, output = run([*starter("mpiexec", 2), example, *options], tmp_path)
        assert status == 0, output
        return re.findall(r"epoch \d+: loss [\d.]+", output)

    unbroken = train("unbroken", 2)
    assert len(unbroken) == 2 and train("broken", 1) + train("broken", 2) == unbroken


ALONE = """
import sys, paddle
if __name__ == "__main__":
    if sys.argv[1] == "spawn":
        print(paddle.distributed.spawn(sum, ([1, 2],), nprocs=1).return_queues[0].get())
    else:
        print(ascii(sys.argv[1:]))
        sys.exit(3)
"""


def test_one_rank_gets_its_arguments_and_gives_its_result(tmp_path):
    (script := tmp_path / "训练 1.py").write_text(ALONE)
    assert run([*starter("spawn", 1), script, "spawn"], tmp_path) == (0, "3\n")
    status, output = run([*starter("launch", 1), script, *(words := ['a "b"', "", "%PATH%", "中"])], tmp_path)
    assert status == 3 and ascii(words) in output
