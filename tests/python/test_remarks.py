"""What a model leaves out is refused, or told in a warning."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from scipy import sparse

from dynpg import ModelError
from support import client, raises


@contextmanager
def warns(*phrases: str) -> Iterator[None]:
    """One warning for each phrase, which points to the user's line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    assert len(caught) == len(phrases), [str(warning.message) for warning in caught]
    for warning, phrase in zip(caught, phrases, strict=True):
        assert phrase in str(warning.message)
        assert warning.filename == __file__


def test_a_job_that_joins_an_experiment_warns_once() -> None:
    mdp = client.generate("frozen_lake")
    experiment = client.sweep("joined", {"algorithm": ["dynpg"]}, mdp=mdp)
    with warns("close only 0.0%"):
        with client.external(mdp, "idle", experiment=experiment) as run:
            run.log([[0.25] * 4] * 16)
        experiment.wait()


def test_each_remark_on_an_upload_is_a_warning() -> None:
    path = Path("slip.json")
    path.write_text('{"gamma": 0.5, "states": ["worn", "wron"], "transitions": [["worn", "run", "wron", 1, 1]]}')
    with warns('"wron" is never left', "overrides the file's 0.5"):
        client.upload_file(path, gamma=0.9)
    with warns("sum to 0.9995"):
        client.upload_mdptoolbox([[[0.9995]]], [1], gamma=0.9)
    with warns("sum to 0.9995"):
        client.upload_quantecon([1], sparse.csr_array([[0.9995]]), [0], [0], gamma=0.9)
    with warns("time limit of 7 steps"):
        client.upload_gymnasium(gymnasium.wrappers.TimeLimit(gymnasium.make("FrozenLake-v1"), 7), gamma=0.9)
    with warns():
        client.generate("gridworld", gamma=0.5)
        client.upload_gymnasium(gymnasium.make("CliffWalking-v1"), gamma=0.9)


class CostlyLake(FrozenLakeEnv):
    def step(self, a: Any) -> Any:
        state, reward, *rest = FrozenLakeEnv.step(self, a)  # type: ignore[no-untyped-call]
        return state, reward - 0.01, *rest


class ShiftedLake(FrozenLakeEnv):
    def reset(self, **_: Any) -> Any:
        self.s = 2
        return 2, {}


class HastyLake(FrozenLakeEnv):
    def step(self, a: Any) -> Any:
        return *FrozenLakeEnv.step(self, a)[:3], True, {}  # type: ignore[no-untyped-call]


def test_a_subclass_that_departs_from_its_table_is_found_out() -> None:
    with raises(ModelError, r"lacks what step does: in state 0, .* reward -0\.01"):
        client.upload_gymnasium(CostlyLake(), gamma=0.9)
    with raises(ModelError, "reset gave the state 2"):
        client.upload_gymnasium(ShiftedLake(), gamma=0.9)
    with warns():
        assert client.upload_gymnasium(ShiftedLake(), gamma=0.9, initial=2).info["initial"]["states"] == [2]
    with warns("truncates"):
        client.upload_gymnasium(HastyLake(), gamma=0.9)


def test_a_table_without_a_start_is_told_of() -> None:
    class Table:
        def __init__(self) -> None:
            self.P = {0: {0: [(1.0, 0, 1.0, False)]}}

    with warns("the start is uniform"):
        client.upload_gymnasium(Table(), gamma=0.9)


def test_an_upload_leaves_the_environment_in_its_episode() -> None:
    walks = []
    for uploads in (False, True):
        env = gymnasium.make("CliffWalking-v1", is_slippery=True)
        env.reset(seed=1)
        env.step(0)
        if uploads:
            client.upload_gymnasium(env, gamma=0.9)
        walks.append([env.step(0)[0] for _ in range(20)])
    assert walks[0] == walks[1]
