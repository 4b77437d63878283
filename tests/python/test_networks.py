"""A trained network, away from the server. No test depends on how well it has learnt."""

import pickle
import subprocess
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from dynpg import Job, Network
from dynpg.networks import read_observations, softmax
from support import PROGRAM, RAGGED, TOKEN, assert_close, blocks_of, client, quiet, raises, run_example, run_python

CART_POLE = client.generate("cart_pole", {"bins": 5})


def train(mdp: Any = CART_POLE, **network: Any) -> Job:
    spec = {"gradient": "sampled", "seeds": 2, "stop": {"interactions": 3000}}
    return client.submit(mdp, "ppo", network={"hidden": [7, 5]} | network, **spec).wait()


def export(job: Job, name: str) -> None:
    command = [PROGRAM, "export", str(job.id), "--part", "weights", "--seed", "1", "--force", "-o", name]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


@quiet
def test_weights_give_the_servers_probabilities_from_either_file() -> None:
    for activation in ("tanh", "relu"):
        job = train(activation=activation)
        expected = job.policy(1).probabilities
        assert np.ptp(expected[:, 0]) > 1e-3
        for name in ("weights.json", "weights.npz"):
            export(job, name)
            job.weights(1).save(f"saved-{name}")
            loaded = Network.load(name)
            assert loaded.to_dict() == Network.load(f"saved-{name}").to_dict() == job.weights(1).to_dict()
            assert_close(softmax(loaded.logits(CART_POLE.observations)), expected, 1e-5)
    Path("weights.json").write_text("[1]")
    with raises(ValueError, "does not hold a network's weights"):
        Network.load("weights.json")


@quiet
def test_the_documented_lines_give_pytorch_the_servers_probabilities() -> None:
    (lines,) = (block for block in blocks_of("python.md") if "import torch" in block)
    for activation in ("tanh", "relu"):
        job = train(activation=activation)
        export(job, "weights.json")
        names = run_example(lines)
        logits = names["model"](names["torch"].tensor(CART_POLE.observations).float())
        assert_close(logits.softmax(-1).detach(), job.policy(1).probabilities, 1e-5)


@quiet
def test_a_policy_acts_between_the_states_and_draws_by_its_probabilities() -> None:
    policy = train().policy()
    assert policy.network and CART_POLE.observations is not None
    points = np.random.default_rng(0).normal(size=(200, 4)) * CART_POLE.observations.std(axis=0)
    expected = policy.network.logits(points).argmax(axis=1)
    assert policy.act(points).tolist() == [policy.act(point) for point in points] == expected.tolist()
    assert type(policy.act(points[0].astype(np.float32))) is int
    drawn = policy.act(np.tile(points[0], (10_000, 1)), draw=np.random.default_rng(1))
    assert_close(drawn.mean(), softmax(policy.network.logits(points[0]))[1], 0.02)
    for wrong, words in (([0, 0, 0], r"the shape \(4,\)"), ([0, 0, 0, np.nan], "finite")):
        with raises(ValueError, words):
            policy.act(wrong)


@quiet
def test_acting_needs_only_numpy_and_a_pickle_has_no_token() -> None:
    job = train()
    policy, observation = job.policy(1), gymnasium.make("CartPole-v1").reset(seed=0)[0].tolist()
    Path("policy.pickle").write_bytes(pickle.dumps(policy))
    assert TOKEN.encode() not in Path("policy.pickle").read_bytes()
    export(job, "weights.npz")
    code = f"""
import sys
before = set(sys.modules)
import pickle, socket, dynpg
socket.socket.connect = None
for actor in pickle.load(open("policy.pickle", "rb")), dynpg.Network.load("weights.npz"):
    print(actor.act({observation}))
print(*sorted({{name.split(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names))
"""
    assert run_python(code).split() == [str(policy.act(observation))] * 2 + ["dynpg", "numpy"]


@quiet
def test_a_network_never_takes_an_action_that_the_state_lacks() -> None:
    plain = client.mdp(client.call("POST", "/mdps", RAGGED)["id"])
    observed = plain.with_observations([0, 1, 2, 3], ["place"])
    assert observed.info["observation_names"] == ["place"]
    policy = train(observed).policy()
    assert set(policy.act(np.full((200, 1), 3.1), draw=np.random.default_rng(0))) == {"b"} == {policy.act("z")}
    # Without observations, the input is a state's position.
    policy = train(plain).policy()
    assert policy.network and policy.network.one_hot
    assert_close(softmax(policy.network.logits([0, 2])), policy.probabilities[[0, 2]], 1e-5)
    with raises(ValueError, "the state end is terminal"):
        policy.act("end")


@quiet
def test_weights_start_another_job() -> None:
    job = train()
    again = client.submit(CART_POLE, "pg", network={}, init=job.weights(), stop={"steps": 1}).wait()
    assert_close(again.trace()["value"][0], job.runs()["value"][0], 1e-4)


def test_a_table_answers_for_the_nearest_observation() -> None:
    random = np.random.default_rng(2)
    observations, points = random.normal(size=(30, 2)) * [1, 100], random.normal(size=(50, 2)) * [1, 100]
    solution = client.generate("garnet", {"states": 30}).with_observations(observations).solution()
    distances = np.linalg.norm((points[:, None] - observations) / observations.std(axis=0), axis=2)
    assert solution.act(points).tolist() == solution.greedy[distances.argmin(axis=1)].tolist()


def test_an_observation_may_have_several_axes() -> None:
    boards = np.arange(24).reshape(4, 2, 3)
    assert read_observations(boards[0], 6).tolist() == [*range(6)]
    assert read_observations(boards, 6).tolist() == boards.reshape(4, 6).tolist()
    with raises(ValueError, "must have the shape"):
        read_observations(boards, 5)
