"""A method of one's own, as a job."""

import io
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from dynpg import ApiError, Client, Error, Job
from support import RAGGED, SOURCE, assert_close, client, daemon, quiet, raises, run_example

random = np.random.default_rng(5)
P = random.dirichlet(np.ones(6), (3, 6))
R = random.normal(size=(6, 3))
MDP = client.upload_mdptoolbox(P, R, gamma=0.9)
POLICIES = random.dirichlet(np.ones(3), (300, 6))


def value_of(policy: Any) -> float:
    chain = np.einsum("sa,ast->st", policy, P)
    return float(np.linalg.solve(np.eye(6) - 0.9 * chain, (policy * R).sum(axis=1)).mean())


VALUES = [value_of(policy) for policy in POLICIES]


@quiet
def test_policies_are_copied_batched_and_scored_exactly() -> None:
    buffer = np.empty((6, 3))
    with (
        patch.object(Job, "_post", autospec=True, side_effect=Job._post) as posts,
        client.external(MDP, "guess", params={"spread": np.float32(2)}) as run,
    ):
        for policy in POLICIES:
            buffer[:] = policy
            run.log(buffer)
    assert posts.call_count < len(POLICIES) / 10
    assert (run.job.state, run.job.spec["method"], run.job.spec["params"]) == ("succeeded", "guess", {"spread": 2})
    trace = run.job.trace()
    assert trace["steps"].tolist() == list(range(300))
    assert_close(trace["value"], VALUES)
    assert_close(run.job.policy().probabilities, POLICIES[-1])


@quiet
def test_a_point_shows_without_a_flush_while_the_method_goes_on() -> None:
    with client.external(MDP, "slow") as run:
        run.log(POLICIES[0])
        deadline = time.monotonic() + 60
        while not run.job.refresh().info["progress"].get("points") and time.monotonic() < deadline:
            time.sleep(0.02)
        assert run.job.state == "running"
        assert_close(run.job.trace()["value"], VALUES[:1])


@quiet
def test_seeds_may_interleave_or_come_from_loggers_of_their_own() -> None:
    job = client.external(MDP, "shared", gradient="sampled", seeds=3, first_seed=4).job
    with job.logger(4, 5) as run:
        for step in range(10):
            for seed in run.seeds:
                run.log(POLICIES[10 * seed + step], interactions=50 * step, seed=seed)
    assert job.state == "running"
    with client.job(job.id).logger(6) as run:
        run.log(POLICIES[0], interactions=1e3)
    assert_close(job.wait().runs()["value"], [VALUES[49], VALUES[59], VALUES[0]])
    assert job.trace(5)["interactions"].tolist() == list(range(0, 500, 50))


@quiet
def test_a_function_gets_the_observations_or_else_the_states() -> None:
    observations = random.normal(size=(6, 2))
    weights = random.normal(size=(2, 3))

    def linear(x: Any) -> Any:
        return np.exp(x @ weights) / np.exp(x @ weights).sum(axis=1, keepdims=True)

    with client.external(MDP.with_observations(observations), "linear") as run:
        run.log(linear)
    assert_close(run.job.trace()["value"], [value_of(linear(observations))])
    with client.external(MDP, "table") as run:
        run.log(lambda states: POLICIES[7][states].astype(np.float32))
    assert_close(run.job.trace()["value"], VALUES[7:8], 1e-5)


def test_the_optimum_can_be_logged() -> None:
    with client.external(MDP, "optimum") as run:
        run.log(MDP.solution())
    assert_close(run.job.trace()["value"], [MDP.solution().value])


@quiet
def test_columns_are_actions_even_where_states_have_their_own() -> None:
    mdp = client.mdp(client.call("POST", "/mdps", RAGGED)["id"])
    with client.external(mdp, "ragged") as run:
        run.log([[0.5, 0.5], [np.nan, 7], [0.75, 0.25], [0, 1]])
        with raises(ValueError, "the state in row 3 has no action a"):
            run.log(np.full((4, 2), 0.5))
        # As in the MDP's environment, a function's choice of an absent action goes to the others.
        run.log(lambda states: np.tile([1, 0], (len(states), 1)))
        run.log(lambda states: np.full((len(states), 2), 0.5))
    assert_close(run.job.trace()["value"], [(1 + 7 + 2 + 16) / 2, 1 + 8, (1 + 6 + 2 + 16) / 2])


@quiet
def test_a_bad_point_is_refused_at_its_own_line_and_spoils_no_other() -> None:
    good = POLICIES[0]
    cases: list[tuple[Any, dict[str, Any], str]] = [
        (good.T, {}, r"must have the shape \(6, 3\), by state and action, not \(3, 6\)"),
        (np.where(np.arange(6)[:, None] == 4, 0.5, good), {}, "row 4 must hold probabilities"),
        (np.where(np.arange(6)[:, None] == 2, np.nan, good), {}, "row 2 must hold probabilities"),
        (np.tile([1.5, -0.5, 0], (6, 1)), {}, "row 0 must hold probabilities"),
        (good, {"steps": 4}, "steps: must not fall"),
        (good, {"steps": 5, "interactions": 10}, "there is a point at 5 already"),
        (good, {"epochs": 7}, "epochs: cannot be more than the 6 steps"),
        (good, {"steps": 6.5}, "steps: must be a whole number"),
        (good, {"interactions": None}, "interactions: a sampled job needs them"),
        (good, {"epochs": None}, "epochs: must be given at all points"),
        (good, {"seed": 1}, "seed: must be one of"),
    ]
    with client.external(MDP, "careless", gradient="sampled") as run:
        run.log(good, steps=5, interactions=10, epochs=1)
        for policy, changes, words in cases:
            counts: dict[str, Any] = {"interactions": 20, "epochs": 1} | changes
            with raises(ValueError, words):
                run.log(policy, **counts)
        run.log(POLICIES[1], interactions=20, epochs=1, last=True)
        with raises(ValueError, "has ended"):
            run.log(good, interactions=30, epochs=1)
    assert_close(run.job.trace()["value"], VALUES[:2])
    with raises(Error, "only inside its with statement"):
        run.log(good)
    with raises(ValueError, "runs on the server"):
        client.submit(MDP, "pg").logger()


@quiet
def test_a_block_that_raises_fails_its_job_and_keeps_the_points() -> None:
    for error in (ZeroDivisionError("the step size is 0"), KeyboardInterrupt()):
        with raises(type(error), ""), client.external(MDP, "unlucky") as run:
            run.log(POLICIES[0])
            run.log(POLICIES[1])
            raise error
        job = client.job(run.job.id)
        assert (job.state, job.info["error"]) == ("failed", f"{type(error).__name__}: {error}".removesuffix(": "))
        assert_close(job.trace()["value"], VALUES[:2])
    with raises(Error, "no policy was logged for seed 1"), client.external(MDP, "lazy", seeds=2) as run:
        run.log(POLICIES[0], seed=0)
    assert run.job.state == "failed"


@quiet
def test_cancelling_the_job_stops_the_method() -> None:
    with raises(ApiError, "ended as cancelled"), client.external(MDP, "unwanted") as run:
        run.job.cancel()
        run.log(POLICIES[0])
        run.flush()
    assert run.job.refresh().state == "cancelled"


@quiet
def test_logging_goes_on_over_a_kill_of_the_server() -> None:
    with TemporaryDirectory() as data, ExitStack() as daemons:
        first = daemons.enter_context(daemon("--data", data))
        own = Client(data=data)
        with own.external(own.upload_mdptoolbox(P, R, gamma=0.9), "patient") as run:
            for step, policy in enumerate(POLICIES):
                run.log(policy)
                if step == 100:
                    run.flush()
                if step == 200:
                    first.kill()
                    first.wait()
            time.sleep(0.3)  # The first tries find no server.
            daemons.enter_context(daemon("--data", data))
        assert run.job.state == "succeeded"
        assert_close(run.job.trace()["value"], VALUES)


@quiet
def test_processes_that_join_an_experiment_at_once_each_get_their_own_job() -> None:
    experiment = client.sweep("crowd", {"algorithm": ["dynpg"]}, mdp=MDP)

    def join(number: int) -> Job:
        with client.external(MDP, "same", experiment=experiment.id, tags=[f"t{number}"]) as run:
            run.log(POLICIES[number])
        return run.job

    with ThreadPoolExecutor(6) as pool:
        jobs = list(pool.map(join, range(6)))
    assert [job.info["tags"] for job in jobs] == [[f"t{number}"] for number in range(6)]
    assert_close([job.runs()["value"][0] for job in jobs], VALUES[:6])
    assert len(experiment.wait().jobs()) == 7


def test_the_mirror_ascent_example_rises_to_the_optimum_beside_dynpg() -> None:
    names = run_example((SOURCE / "examples/python/mirror_ascent.py").read_text())
    table = names["experiment"].comparison(points=20)
    assert table["method"].tolist() == [None, "mirror-ascent", "mirror-ascent"]
    assert table["differs.params.eta"][1:].tolist() == [1, 10]
    assert table["curves.median"].shape == (3, 20)
    values = names["run"].job.trace()["value"]
    assert np.diff(values).min() > -1e-9
    assert_close(values[-1], names["V"] @ names["mdp"].initial)
    assert table["gap.mean"][2] < 1e-9 < table["gap.mean"][1]


@quiet
def test_the_stable_baselines_example_logs_the_policy_that_it_trains() -> None:
    names = run_example((SOURCE / "examples/python/stable_baselines.py").read_text())
    models = []

    def remember(*arguments: Any, **keywords: Any) -> Any:
        models.append(ppo(*arguments, **keywords))
        return models[-1]

    ppo, names["PPO"] = names["PPO"], remember
    names["torch"].set_num_threads(1)
    with redirect_stdout(io.StringIO()):
        _, job = names["main"](interactions=1024, seeds=1).jobs()
    assert job.trace()["interactions"].tolist() == [0, 512, 1024]
    policy = job.policy()
    is_clear = np.ptp(policy.probabilities, axis=1) > 1e-4
    assert is_clear.mean() > 0.5
    assert (models[0].predict(job.mdp.observations, deterministic=True)[0] == policy.greedy)[is_clear].all()
