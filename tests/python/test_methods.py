"""The fields of the methods, weights, evaluation, and a discount of 1."""

import warnings
from typing import Any

import gymnasium
import numpy as np

from dynpg import ApiError, JobWarning
from support import assert_close, client, raises

garnet = client.generate("garnet", {"states": 4, "actions": 2, "branches": 2}, gamma=0.8)
# Waiting costs 1 and leaving 3. The two states list their actions in different orders, and only one can jump.
ROOMS = [
    ["hall", "wait", "hall", 1, -1],
    ["hall", "leave", None, 1, -3],
    ["porch", "leave", None, 1, -3],
    ["porch", "jump", None, 1, -0.5],
    ["porch", "wait", "porch", 1, -1],
]
rooms = client.mdp(client.call("POST", "/mdps", {"gamma": 1, "states": ["hall", "porch"], "transitions": ROOMS})["id"])


def test_keywords_take_lambda_kinds_and_arrays() -> None:
    schedule = {"kind": "list", "step_sizes": np.geomspace(1, 0.25, 3)}
    stop = {"interactions": 500}
    spec = client.submit(garnet, "ppo", lambda_=0.5, optimizer="momentum", schedule=schedule, stop=stop).wait().spec
    assert (spec["lambda"], spec["optimizer"]["kind"]) == (0.5, "momentum")
    assert_close(spec["schedule"]["step_sizes"], [1, 0.5, 0.25])
    over = {"lambda_": np.array([0, 1]), "optimizer": ["sgd", "adam"]}
    table = client.sweep("critics", over, mdp=garnet, algorithm="actor_critic", stop=stop).wait().comparison()
    assert table["differs.lambda"].tolist() == [0, 0, 1, 1]
    assert table["differs.optimizer.kind"].tolist() == ["sgd", "adam"] * 2


def test_weights_start_another_job() -> None:
    spec: dict[str, Any] = {"features": "one_hot", "schedule": {"kind": "constant", "step_size": 0.5}}
    early, late = (client.submit(garnet, "pg", stop={"steps": steps}, **spec).wait() for steps in (2, 5))
    assert early.weights().shape == (8,)
    for init in (early.weights(), {"weights": early.weights(0)}):
        assert_close(client.submit(garnet, "pg", init=init, stop={"steps": 3}, **spec).wait().weights(), late.weights())
    with raises(ApiError, "features"):
        client.submit(garnet, "pg", stop={"steps": 1}).wait().weights()


def test_diagnostics_are_columns() -> None:
    trace = {"gradient_norm": True, "regularised_gap": True}
    job = client.submit(garnet, "npg", entropy=0.1, trace=trace, stop={"steps": 30}).wait()
    for name in trace:
        column = job.trace()[name]
        assert column[-1] < column[0] / 100
        np.testing.assert_array_equal(job.traces()[name], column, strict=True)
        assert job.summary()[f"{name}.median"][0] == column[0]


def test_a_policy_is_evaluated_in_the_layout_in_which_it_is_read() -> None:
    score = rooms.evaluate([[0, 1, 0], [0.5, 0, 0.5]])
    assert score.actions.tolist() == ["wait", "leave", "jump"]
    assert_close(score.values, [-3, -1.5])
    np.testing.assert_allclose(score.q, [[-4, -3, np.nan], [-2.5, -3, -0.5]])
    assert_close([score.value, score.gap, score.gap_max, score.optimal_value], [-2.25, 0.5, 1, -1.75])
    for optimal in (rooms.solution(), ["leave", "jump"], {"porch": "jump", "hall": "leave"}):
        assert_close(rooms.evaluate(optimal).closed, 1)
    with raises(ValueError, "row 0 has no action jump"):
        rooms.evaluate([[0, 1, 1], [0, 0, 1]])
    with raises(ValueError, r"shape \(2, 3\)"):
        rooms.evaluate(np.eye(2))


def test_a_sequence_is_evaluated_in_order_of_time() -> None:
    wait, leave = np.eye(3)[[0, 0]], np.eye(3)[[1, 1]]
    assert [rooms.evaluate(steps).value for steps in ([wait, leave], [leave, wait])] == [-4, -3]
    assert rooms.evaluate(wait, horizon=5).value == -5
    job = client.submit(garnet, "pg", horizon=3, stop={"steps": 4}).wait()
    assert_close(garnet.evaluate(job.policy()).gap, job.runs()["gap"][0])


def test_a_policy_that_does_not_end_is_nan_everywhere() -> None:
    with warnings.catch_warnings(action="ignore", category=JobWarning):
        sweep = client.sweep("rooms", {"stop.epochs": [1, 9]}, mdp=rooms, algorithm="value_iteration").wait()
        job, table = sweep.jobs()[0], sweep.comparison()
    assert "no value in 1 of 1 runs" in repr(job)
    np.testing.assert_array_equal(job.policy().values, [np.nan, -0.5])
    np.testing.assert_array_equal(table.to_pandas()[["gap.mean", "without_value"]], [[np.nan, 1], [0, 0]])
    score = rooms.evaluate(job.policy())
    ends = [job.runs()["closed"], job.trace()["gap"], job.traces()["value"], job.summary()["gap.median"]]
    assert np.isnan([score.value, score.gap, score.closed, *(column[-1] for column in ends)]).all()


def test_gymnasium_models_take_a_discount_of_1() -> None:
    # The lake's chance of reaching the goal, the 13 steps along the cliff, and Taxi's mean return.
    for name, value in (("FrozenLake-v1", 14 / 17), ("CliffWalking-v1", -13), ("Taxi-v3", 7.93)):
        mdp = client.upload_gymnasium(gymnasium.make(name), gamma=1)
        assert_close(mdp.solution().value, value)
        job = client.submit(mdp, "policy_iteration").wait()
        assert_close(mdp.evaluate(job.policy().probabilities).value, value)
