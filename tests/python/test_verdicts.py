"""What the client says about work and its results: warnings, waiting, V*, and the comparison's columns."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr

import numpy as np

from dynpg import JobWarning
from dynpg.quantities import describe_gap, describe_share, describe_value
from support import assert_close, client, raises

lake = client.generate("frozen_lake", gamma=0.9)
# One state, with V* = 2 / (1 - 0.5) = 4, where the uniform policy's value is 2.
choice = client.upload_mdptoolbox([[[1]], [[1]]], [[2, 0]], gamma=0.5)


@contextmanager
def job_warnings() -> Iterator[list[str]]:
    """Filled when the block ends. Each must point at this file."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield messages
    assert all(each.category is JobWarning and each.filename == __file__ for each in caught), caught
    messages += [str(each.message) for each in caught]


def test_a_job_warns_once_at_its_start_and_once_at_its_end() -> None:
    with job_warnings() as said:
        job = client.submit(lake, "dynpg", train_from="initial")
        job.wait().refresh().runs()
    first, last = said
    assert first.startswith(f"{job}: train_from leaves out 10 of the 11 states")
    assert last.startswith(f"{job}: The job has ended, but")


def test_a_plan_warns_of_the_spec() -> None:
    with job_warnings() as said:
        client.plan(lake, "dynpg")
        client.plan(lake, "dynpg", train_from="initial")
    (only,) = said
    assert only.startswith("train_from leaves out")


def test_a_sweep_warns_once_for_all_its_jobs() -> None:
    with job_warnings() as said:
        sweep = client.sweep("blind", {"gamma": [0.8, 0.9, 0.95]}, mdp=lake, algorithm="dynpg", train_from="initial")
        sweep.wait().comparison()
        jobs = [job.wait() for job in sweep.jobs()]
    first, last = said
    assert first.startswith(f"jobs {jobs[0].id}, {jobs[1].id}, {jobs[2].id}: train_from leaves out")
    assert "The job has ended, but" in last


def test_a_gap_comes_with_the_optimal_value_and_the_share_closed() -> None:
    # One step of size 1 moves the logits to 1 and -1, which leaves a gap of 4 / (1 + e^2) of the uniform policy's 2.
    job = client.submit(choice, "pg", schedule={"kind": "constant", "step_size": 1}, stop={"steps": 1}).wait()
    runs = job.runs()
    assert_close(runs["gap"], 4 / (1 + np.exp(2)))
    assert repr(job) == f"<{job}: succeeded, mean gap 0.477, closed 76.1%, V* 4>"
    for table in (runs, job.trace(), job.traces(), job.summary(strict=True)):
        assert repr(table).endswith("; V* 4>")
        assert_close(table.to_pandas().attrs["uniform_gap"], 2)


def test_numbers_keep_their_digits_and_only_the_whole_is_100_percent() -> None:
    assert [describe_gap(gap) for gap in (0, 0.1, 99.96, 12345.6)] == ["0", "0.100", "100", "12346"]
    assert [describe_value(value) for value in (12345.6, 1234567.8)] == ["12345.6", "1234568"]
    shares = {-1e-12: "0.0%", 0.8267: "82.7%", 0.9994: "99.9%", 0.9996: ">99.9%", 1 - 1e-9: ">99.9%", 1: "100.0%"}
    assert {share: describe_share(share) for share in shares} == shares


def test_a_comparison_leads_with_what_was_varied_and_gives_exact_jobs_no_interactions() -> None:
    over = {"algorithm": ["dynpg", "pg", "value_iteration"]}
    sweep = client.sweep("mixed", over, mdp=choice, gradient="sampled", seeds=2, stop={"interactions": 5000}).wait()
    table = sweep.comparison()
    names = list(table)
    assert names[:3] == ["job", "differs.algorithm", "differs.gradient"]
    places = [names.index(name) for name in ("differs.update", "within", "reached", "differs.rollout")]
    assert places == sorted(places)
    assert table.info["swept"] == ["algorithm"]
    assert np.isnan(table["interactions_used"]).tolist() == [False, False, True]
    assert_close(table["steps_used"], [np.median(job.runs()["steps"]) for job in sweep.jobs()])
    assert table["stop_reasons.converged"].tolist() == [0, 0, 1]


def test_a_reproduction_says_how_each_job_came_out() -> None:
    sweep = client.sweep("twice", {"gamma": [0.25, 0.5]}, mdp=choice, algorithm="dynpg").wait()
    again = client.experiment(client.call("POST", f"/experiments/{sweep.id}/reproduce")["id"]).wait()
    again.jobs()[1].delete()
    table = again.agreement()
    assert table["original"].tolist() == [job.id for job in sweep.jobs()]
    assert table["outcome"].tolist() == ["agrees", "not_compared"]
    assert table.info == {"agrees": None, "compared": 1}


def test_a_queued_job_says_what_it_waits_for() -> None:
    over = {"first_seed": list(range(8 * (os.cpu_count() or 1) + 9))}
    crowd = client.sweep("crowd", over, mdp=choice, algorithm="pg", gradient="sampled", stop={"interactions": 1e12})
    try:
        last = crowd.jobs()[-1]
        with redirect_stderr(io.StringIO()) as shown, raises(TimeoutError, r"still queued after 0.1 s\. It waits for"):
            last.wait(0.1, progress=True)
        assert f"{last} is queued. It waits for" in shown.getvalue()
        assert repr(last).startswith(f"<{last}: queued> It waits for")
    finally:
        crowd.cancel()
