"""Submitting, waiting, cancelling, and reading results."""

import warnings
from typing import Any
from unittest.mock import patch

import numpy as np

from dynpg import ApiError, JobError
from support import assert_close, client, raises

mdp = client.generate("garnet", {"states": 4, "actions": 2, "branches": 2}, gamma=0.8)
ENDLESS = {"gradient": "sampled", "stop": {"interactions": 1e12}}


def test_numpy_values_in_a_spec_are_plain_ones() -> None:
    job = client.submit(
        mdp,
        "dynpg",
        gamma=np.float32(0.5),
        keep_policies=np.True_,
        train_from=np.full(4, 0.25),
        stop={"epochs": np.int64(3)},
    ).wait()
    assert (job.spec["gamma"], job.spec["keep_policies"], job.spec["stop"]) == (0.5, True, {"epochs": 3})
    assert job.policy(epoch=1).values is None
    with raises(ValueError, "^stop.steps: must be a finite number"):
        client.submit(mdp, "pg", stop={"steps": np.inf})
    with raises(TypeError, "^seeds: a set cannot"):
        client.submit(mdp, "pg", seeds={1, 2})


def test_runs_traces_and_the_summary_agree_with_each_other() -> None:
    trace = {"every": 50, "watch": [(0, 1)]}
    job = client.submit(
        mdp, "dynpg", gradient="sampled", seeds=5, first_seed=10, stop={"interactions": 500}, trace=trace
    )
    with patch("dynpg.connection.PAGE_LIMIT", 2):
        runs = job.wait().runs()
    assert runs["seed"].tolist() == [10, 11, 12, 13, 14]
    assert repr(runs).startswith("<Table of 5 rows: seed, value, gap")
    assert runs["stop_reason"].tolist() == ["interactions"] * 5
    assert_close(runs["value"] + runs["gap"], mdp.solution().value)

    one, every = job.trace(12), job.traces()
    assert set(every) == {"seed", "watch_0", *one}
    for name in one:
        np.testing.assert_array_equal(every[name][every["seed"] == 12], one[name], strict=True)
    assert one["gap"][-1] == runs["gap"][2]
    assert job.trace(12, from_=200)["interactions"][-1] == one["interactions"][-1]
    assert len(job.trace(12, points=3)["gap"]) <= 3 < len(one["gap"])

    summary = job.summary(epsilon=100).to_pandas()
    assert_close(summary["gap.median"].iloc[-1], np.median(runs["gap"]))
    assert_close(summary["watch_0.mean"].iloc[0], 0.5)
    assert_close(summary["within"], 1)


def test_a_missing_number_is_nan() -> None:
    assert np.isnan(client.submit(mdp, "pg").wait().summary()["gap.ci_low"]).all()


def test_a_horizon_gives_a_policy_for_each_step() -> None:
    policy = client.submit(mdp, "value_iteration", horizon=3).wait().policy()
    assert policy.sequence is not None
    assert policy.sequence.shape == (3, 4, 2)
    assert_close(policy.sequence[0], policy.probabilities)
    assert_close(policy.values, mdp.solution(horizon=3).values)


def test_a_plan_stores_nothing() -> None:
    before = client.call("GET", "/jobs", limit=1)["total"]
    schedule = {"kind": "constant", "step_size": 1, "steps": 7}
    assert client.plan(mdp, "dynpg", schedule=schedule, stop={"epochs": 3})["total_steps"] == 21
    assert client.call("GET", "/jobs", limit=1)["total"] == before


def test_a_sweep_keeps_its_order_and_is_compared() -> None:
    over = {"algorithm": ("pg", "dynpg"), "gamma": np.linspace(0.25, 0.75, 3)}
    sweep = client.sweep("discounts", over, mdp=mdp, stop={"steps": 3}).wait()
    jobs = client.experiment(sweep.id).jobs()
    order = [(algorithm, gamma) for algorithm in ("pg", "dynpg") for gamma in (0.25, 0.5, 0.75)]
    assert [(job.spec["algorithm"], job.spec["gamma"]) for job in jobs] == order
    table = sweep.comparison(baseline=jobs[1])
    assert list(zip(table["differs.algorithm"], table["differs.gamma"], strict=True)) == order
    assert table["job"].tolist() == [job.id for job in jobs]
    assert client.job(table["job"].astype(float)[1]).id == jobs[1].id
    assert_close(table["gap.mean"], [job.runs()["gap"][0] for job in jobs])


def test_a_timeout_leaves_work_running_and_cancel_ends_it() -> None:
    job, sweep = client.submit(mdp, "pg", **ENDLESS), client.sweep("endless", {"algorithm": ["pg"]}, mdp=mdp, **ENDLESS)
    for work in (job, sweep):
        with raises(TimeoutError, f"{work} is still"):
            work.wait(0.01)
        assert work.refresh().state in ("queued", "running")
        assert work.cancel().state == "cancelled"
        with raises(JobError, f"{work} was cancelled"):
            work.wait()


def test_waiting_warns_of_a_pause_once() -> None:
    sweep = client.sweep("paused", {"algorithm": ["pg"]}, mdp=mdp, **ENDLESS)
    (job,) = sweep.jobs()
    client.call("POST", f"/jobs/{job.id}/pause")
    for work in (job, sweep):
        with warnings.catch_warnings(record=True, action="always") as caught, raises(TimeoutError, "still paused"):
            work.wait(0.1)
        assert [str(each.message).split(";")[0] for each in caught] == [f"{work} is paused"]
    sweep.cancel()


def test_a_failure_is_raised_with_its_cause() -> None:
    huge = client.upload_mdptoolbox([[[1]], [[1]]], [[1e100, -1e100]], gamma=0.5)
    spec: dict[str, Any] = {"schedule": {"kind": "constant", "step_size": 1e300}, "stop": {"steps": 10}}
    with raises(JobError, r"^job \d+ failed: .*diverged"):
        client.submit(huge, "pg", **spec).wait()
    with raises(JobError, r"^experiment \d+ failed: job \d+: .*diverged"):
        client.sweep("diverging", {"algorithm": ["pg"]}, mdp=huge, **spec).wait()


def test_a_refusal_has_the_servers_status_and_words() -> None:
    with raises(ApiError, "epsilom") as refusal:
        client.submit(mdp, "dynpg", epsilom=0.1)
    assert refusal.exception.status == 422
    with raises(ApiError, "gamma") as refusal:
        client.submit(mdp, "dynpg", gamma=2)
    assert refusal.exception.field == "gamma"
    job = client.submit(client.mdp(mdp.id), "dynpg", epsilon=0.1)
    assert client.job(job.id).spec == job.spec
    job.delete()
    with raises(ApiError, "HTTP 404"):
        job.refresh()
