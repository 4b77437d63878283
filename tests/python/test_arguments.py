"""Values as people write them in Python."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np

from dynpg import ApiError, Client, UnreachableError
from support import assert_close, client, daemon, quiet, raises, warns

CELLS = [(0, 0), (0, 1), (1, 1)]
# Action 0 moves on, and ends the episode from the last cell. Action 1 stays, at a cost.
WALK = SimpleNamespace(
    P={cell: {0: [(1.0, CELLS[i - 2], i + 1, i == 2)], 1: [(1.0, cell, -1, False)]} for i, cell in enumerate(CELLS)}
)


@quiet
def test_every_table_takes_its_routes_parameters_and_becomes_a_frame() -> None:
    base: dict[str, Any] = {
        "mdp": client.generate("committal"),
        "gradient": "sampled",
        "seeds": 2,
        "stop": {"interactions": 500},
    }
    experiment = client.sweep("curves", {"algorithm": ["dynpg", "pg"]}, **base).wait()
    first, second = jobs = experiment.jobs()
    query: dict[str, Any] = {"points": np.int64(20), "from_": 10, "to": 400.0, "scale": "log", "baseline": second}
    for table in (experiment.comparison(**query), client.comparison(jobs, **query)):
        assert table["baseline"].tolist() == [second.id] * 2
        assert_close(table["curves.x"], [np.geomspace(10, 400, 20)] * 2, 1)
        assert_close(table.to_pandas()["curves.median"][1], table["curves.median"][1])
    assert experiment.comparison(points=20)["curves.mean"].shape == (2, 20)
    assert len(first.summary(points=20, axis="steps", strict=True).to_pandas()) <= 20
    assert len(first.trace(points=4, neighbours=True).to_pandas()) <= 4


@quiet
def test_a_tuple_is_a_state_wherever_one_is_named() -> None:
    for initial, expected in [
        ((0, 1), [0, 1, 0]),
        ((np.int64(1), np.int64(1)), [0, 0, 1]),
        ({(0, 0): 0.25, (1, 1): 0.75}, [0.25, 0, 0.75]),
        ((0.5, 0.5, 0), [0.5, 0.5, 0]),
        ((0, 0, 1), [0, 0, 1]),
    ]:
        mdp = client.upload_gymnasium(WALK, gamma=0.5, initial=initial)
        assert (mdp.states.tolist(), mdp.initial.tolist()) == (["(0, 0)", "(0, 1)", "(1, 1)"], expected)
    with raises(ApiError, r"\(5, 5\)"):
        client.upload_gymnasium(WALK, gamma=0.5, initial=(5, 5))
    Path("walk.json").write_text(json.dumps(client.call("GET", f"/mdps/{mdp.id}/definition")))
    assert client.upload_file("walk.json", initial=(0, 1)).initial.tolist() == [0, 1, 0]
    own_start = SimpleNamespace(P=WALK.P, initial_state_distrib={(0, 1): 1})
    assert client.upload_gymnasium(own_start, gamma=0.5).initial.tolist() == [0, 1, 0]

    assert_close(mdp.evaluate(dict.fromkeys(CELLS, 0)).values, [2.75, 3.5, 3])
    assert_close(mdp.evaluate({cell: {1: 1} for cell in CELLS}).values, [-2] * 3)
    job = client.submit(mdp, "pg", train_from={(1, 1): 1}, trace={"watch": [((1, 1), 0)]}).wait()
    assert job.policy().act((1, 1)) == 0
    assert job.trace()["watch_0"][-1] > 0.9


@quiet
def test_call_takes_lists_in_the_query_and_as_the_body() -> None:
    mdp = client.mdp(client.call("POST", "/mdps", [[0, "a", 0, 1, 1], (0, "b", 0, 1, np.float32(2))], gamma=0.5)["id"])
    assert mdp.solution().value == 4
    jobs = [client.submit(mdp, name).wait() for name in ("pg", "dynpg")]
    ids = [job.id for job in jobs]
    for given in (jobs, ids, tuple(ids), np.array(ids), range(ids[0], ids[1] + 1), ",".join(map(str, ids))):
        assert [row["job"] for row in client.call("GET", "/comparison", jobs=given)["jobs"]] == ids
    assert client.call("GET", f"/comparison?jobs={ids[0]}", points=3)["x"][0] == 0
    with raises(ApiError, "object"):
        client.call("POST", "/jobs", [1, 2])


@quiet
def test_waiting_goes_on_over_a_kill_and_a_stop_of_the_server() -> None:
    endless = {"gradient": "sampled", "schedule": {"kind": "constant", "step_size": 1e-3}, "stop": {"seconds": 600}}
    with TemporaryDirectory() as data, ThreadPoolExecutor() as pool, ExitStack() as daemons:
        with daemon("--data", data) as first:
            own = Client(data=data)
            experiment = own.sweep("long", {"algorithm": ["pg"]}, mdp=own.generate("committal"), **endless)
            (job,) = experiment.jobs()
            waits = [pool.submit(work.wait, 120) for work in (own.job(job.id), experiment)]
            time.sleep(0.1)
            first.kill()
            first.wait()
        with raises(UnreachableError, "no daemon serves"):
            job.wait(0.1)
        with daemon("--data", data):
            time.sleep(0.5)
        daemons.enter_context(daemon("--data", data))
        assert not any(wait.done() for wait in waits)
        job.cancel()
        assert [str(wait.exception()) for wait in waits] == ["job 1 was cancelled", "experiment 1 was cancelled"]


@quiet
def test_a_list_of_jobs_is_short_and_each_spec_whole() -> None:
    features = {"matrix": np.random.default_rng(0).normal(size=(400, 50)).tolist()}
    base: dict[str, Any] = {
        "mdp": client.generate("garnet", {"states": 100, "actions": 4}),
        "features": features,
        "stop": {"steps": 1},
    }
    experiment = client.sweep("wide", {"algorithm": ["pg", "npg"]}, **base).wait()
    for answer in (client.call("GET", "/jobs", limit=3), client.call("GET", f"/experiments/{experiment.id}/jobs")):
        assert len(json.dumps(answer)) < 10_000
    assert [job.spec["features"] for job in experiment.jobs()] == [features] * 2


def test_a_file_is_read_as_its_options_say() -> None:
    Path("log.csv").write_text("von,action,nach,reward,autor\n0,a,0,1,x\n0,a,0,1,x\n0,a,0,4,y\n")
    with raises(ApiError, "autor") as refusal:
        client.upload_file("log.csv", gamma=0.5)
    assert refusal.exception.problem["missing"] == ["state", "next"]
    with warns(UserWarning, "rarest pair had 3"):
        mdp = client.upload_file("log.csv", gamma=0.5, rename={"von": "state", 3: "next", "autor": None}, estimate=True)
    assert_close(mdp.solution().value, 4)

    P = np.array([[[0, 1], [0, 0], [1, 0]], [[1, 0], [0, 1], [0, 0]]])
    axes = ("state", "action", "next")
    with warns(UserWarning, "are not available"):
        mdp = client.upload_mdptoolbox(P, np.ones((2, 3)), gamma=0.5, axes=axes, zero_rows="forbidden")
    assert np.isinf(mdp.arrays()[1]).tolist() == [[False, True, False], [False, False, True]]
