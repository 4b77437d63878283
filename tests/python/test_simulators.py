"""From a model to arrays and an environment, from an environment to a model, and policies that are played."""

import pickle
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from scipy import stats

from dynpg import ModelError
from dynpg.playback import student_bound
from support import RAGGED, arrays_of, assert_close, client, optimal_values, quiet, raises, warns

RAGGED_MDP = client.mdp(client.call("POST", "/mdps", RAGGED)["id"])


class Corridor(gymnasium.Env[Any, Any]):
    """The key lies at 0 and the door at 5. Action 1 goes left, and action 2 right, each at a cost of 1."""

    def __init__(self, as_dict: bool = False) -> None:
        parts: dict[str, spaces.Space[Any]] = {"at": spaces.Discrete(6), "key": spaces.Discrete(2)}
        self.observation_space = spaces.Dict(parts) if as_dict else spaces.Tuple(parts.values())
        self.action_space = spaces.Discrete(2, start=1)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        self.at, self.key = 2, 0
        return self._observe(), {}

    def step(self, action: Any) -> Any:
        self.at = min(max(self.at + (1 if action == 2 else -1), 0), 5)
        self.key |= self.at == 0
        return self._observe(), -1, bool(self.key and self.at == 5), False, {}

    def _observe(self) -> Any:
        at, key = np.int64(self.at), self.key
        return {"at": at, "key": key} if isinstance(self.observation_space, spaces.Dict) else (at, key)


class Slider(gymnasium.Env[Any, Any]):
    """Action 1 moves by 0.03 towards the end at 1, and action 0 away from it. Each pays the position."""

    def __init__(self, noise: float = 0) -> None:
        self.observation_space, self.action_space, self.noise = spaces.Box(0, 1, (1,)), spaces.Discrete(2), noise

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        super().reset(seed=seed)
        self.x = 0.25
        return np.array([self.x]), {}

    def step(self, action: Any) -> Any:
        reward = self.x
        self.x = min(max(self.x + (0.03 if action else -0.03) + self.noise * self.np_random.normal(), 0), 1)
        return np.array([self.x]), reward, self.x == 1, False, {}


def slide(env: Any, observation: Any) -> None:
    env.x = observation[0]


def test_arrays_are_the_model_that_was_sent() -> None:
    env = gymnasium.make("FrozenLake-v1").unwrapped
    mdp, (P, R) = client.upload_gymnasium(env, gamma=0.9), arrays_of(env)
    dense, rewards = mdp.arrays()
    sparse, same_rewards = mdp.arrays(sparse=True)
    assert_close(dense, P)
    assert_close([matrix.toarray() for matrix in sparse], P)
    assert_close([rewards, same_rewards], [R, R])
    assert_close(optimal_values(dense, rewards, 0.9), mdp.solution().values)
    assert mdp.initial.tolist() == [1] + [0] * 15


def test_arrays_keep_absent_actions_and_terminal_states_out_of_a_backup() -> None:
    P, R = RAGGED_MDP.arrays()
    assert (RAGGED_MDP.states.tolist(), RAGGED_MDP.actions.tolist()) == (RAGGED["states"], ["a", "b"])
    assert R.tolist() == [[1, 2], [0, 0], [16, 8], [-np.inf, 32]]
    assert_close(optimal_values(P, R, 0.5), [18, 0, 16, 32])


def test_a_large_model_comes_only_sparse() -> None:
    mdp = client.generate("garnet", {"states": 12_000, "actions": 2, "branches": 2})
    with raises(ModelError, "2.1 GiB; give sparse=True"):
        mdp.arrays()
    assert [matrix.nnz for matrix in mdp.arrays(sparse=True)[0]] == [24_000, 24_000]


@quiet
def test_environments_pass_gymnasiums_checker_and_pay_what_the_model_says() -> None:
    generated = [client.generate(name) for name in ("frozen_lake", "committal", "inventory")]
    for mdp in (RAGGED_MDP, *generated, client.generate("cart_pole", {"bins": 5})):
        for observations in (True, False):
            check_env(mdp.gymnasium(observations=observations))
        played = mdp.solution().play(mdp.gymnasium(max_episode_steps=10), 400)
        for returns in (played.total, played.discounted):
            assert abs(returns.mean - returns.model_value) <= returns.ci_high - returns.ci_low + 1e-9, (mdp, played)


def test_an_environment_masks_absent_actions() -> None:
    env = RAGGED_MDP.gymnasium()
    assert env.reset(seed=0)[0] == 0
    observation, reward, terminated, _, info = env.step(1)
    assert (observation, reward, terminated, info["action_mask"].tolist()) == (3, 2, False, [0, 1])
    assert env.step(0)[:4] == (1, 32, True, False)
    with raises(ValueError, "from 0 to 1, not 2"):
        env.step(2)


@quiet
def test_a_custom_environment_becomes_its_exact_table() -> None:
    for as_dict in (False, True):
        # The time limit cuts many episodes off, but is no end.
        env: Any = gymnasium.wrappers.TimeLimit(Corridor(as_dict), 12)
        mdp = client.tabulate(env, gamma=1, steps=1000)
        solution = mdp.solution()
        assert (mdp.actions.tolist(), len(mdp.states), solution.value) == ([1, 2], 10, -7)
        assert mdp.observations is not None and mdp.observations[:3].tolist() == [[0, 1], [1, 0], [1, 1]]
        assert (solution.act((2, 0)), solution.act(env.reset()[0]), solution.act((2, 1))) == (1, 1, 2)
        played = solution.play(env, 2)
        assert (played.total.mean, played.total.model_value, played.agrees) == (-7, -7, True)


@quiet
def test_drawn_steps_approach_the_true_table() -> None:
    env = gymnasium.make("FrozenLake-v1")
    mdp = client.tabulate(env, gamma=0.9, steps=20_000)
    fewest, living = mdp.info["fewest_draws"], mdp.states
    assert living.tolist() == [0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14]
    assert f"The rarest pair had {fewest} draws." in mdp.info["notes"]
    found, true = mdp.arrays()[0], arrays_of(env)[0][:, living][:, :, living]
    assert ((found > 0) == (true > 0)).all()
    # A frequency among n draws deviates by at most 0.5 / √n.
    assert np.sqrt(np.mean((found - true)[true > 0] ** 2)) < 0.5 / np.sqrt(fewest)


def test_an_estimated_blackjack_promises_more_than_it_pays() -> None:
    env = gymnasium.make("Blackjack-v1")
    with raises(ModelError, "has no transition table P.*client.tabulate"):
        client.upload_gymnasium(env, gamma=1)
    with warns(UserWarning, "the rarest pair had only 1 draw"):
        mdp = client.tabulate(env, gamma=1, steps=3000)
    assert "(20, 10, 0)" in mdp.states and mdp.info["observation_size"] == 3
    solution = mdp.solution()
    with warns(UserWarning, "The environment and the model disagree"):
        played = solution.play(env, 4000)
    total = played.total
    assert_close(total.model_value, solution.value)
    # No policy wins at Blackjack.
    assert total.ci_high < 0 < total.model_value and played.agrees is False
    assert_close([total.ci_low, total.ci_high], stats.ttest_1samp(total.returns, 0).confidence_interval(), 1e-6)
    assert f"to {total.ci_high:.4g}), model {total.model_value:.4g}; they disagree" in repr(played)


def test_the_interval_is_students() -> None:
    for freedom in (1, 2, 9, 1000, 10**6):
        assert_close(student_bound(0.95, freedom) / stats.t.ppf(0.975, freedom), 1, 1e-4)


@quiet
def test_a_tabulated_mountain_car_reaches_the_real_flag() -> None:
    env = gymnasium.make("MountainCar-v0")
    mdp = client.tabulate(env, gamma=0.99, bins=41)
    assert (len(mdp.states), mdp.info["name"]) == (41**2, "MountainCar-v0")
    played = mdp.solution().play(env, 3)
    assert played.max_steps == 200 and played.lengths.max() < 130
    assert played.total.returns.tolist() == (-played.lengths).tolist()


@quiet
def test_a_grid_keeps_the_mean_of_steps_that_are_shorter_than_a_cell() -> None:
    mdp = client.tabulate(Slider(), gamma=0.9, bins=11, low=0, high=1, set_state=slide)
    P, R = mdp.arrays()
    points = np.linspace(0, 1, 11)
    assert_close(mdp.observations, points[:, None])
    assert_close((P @ points)[:, 1:-1], [points[1:-1] - 0.03, points[1:-1] + 0.03])
    assert_close([*R.T, P[1].sum(axis=1)], [points, points, points < 1])
    assert_close(mdp.initial @ points, 0.25)
    assert "1 draw." in mdp.info["notes"]
    assert "10 draws." in client.tabulate(Slider(noise=0.01), gamma=0.9, bins=5, set_state=slide).info["notes"]


def test_what_cannot_be_tabulated_is_told_the_next_step() -> None:
    car = gymnasium.make("MountainCar-v0")
    cases: list[tuple[Any, dict[str, Any], str]] = [
        (gymnasium.make("Pendulum-v1"), {}, "DiscretizeAction"),
        (gymnasium.make("Acrobot-v1"), {}, "give set_state"),
        (Slider(), {}, "give set_state"),
        (gymnasium.make_vec("CartPole-v1", 2), {}, "pass one"),
        (car, {"bins": 100_000}, "give fewer bins"),
        (car, {"bins": [5, 5, 5]}, "one for each of the 2 dimensions"),
        (car, {"low": 1, "high": 0}, "a finite low below a finite high"),
        (car, {"steps": 10}, "give bins and draws"),
        (Corridor(), {"bins": 5}, "only a Box"),
        (Corridor(), {"steps": 0}, "steps: must be a whole number"),
        (Corridor(), {"steps": 1}, "give more steps"),
    ]
    for env, options, words in cases:
        with raises(ModelError, words):
            client.tabulate(env, gamma=0.9, **options)


@quiet
def test_a_few_episodes_do_not_vouch_for_a_model() -> None:
    def paying(reward: float) -> Any:
        return client.upload_mdptoolbox([[[1]]], [reward], gamma=0.5)

    solution, env = paying(1).solution(), paying(1.5).gymnasium(max_episode_steps=3)
    played = solution.play(env, 2)
    assert (played.total.mean, played.total.model_value, played.discounted.model_value) == (4.5, 3, 1.75)
    assert played.agrees is None and "too few episodes" in repr(played)
    with warns(UserWarning, "disagree"):
        assert solution.play(env, 50).agrees is False
    assert "model" not in repr(pickle.loads(pickle.dumps(solution)).play(env, 2))


@quiet
def test_a_policy_is_played_with_draws_and_over_its_horizon() -> None:
    env = RAGGED_MDP.gymnasium()
    with client.external(RAGGED_MDP, "coin") as run:
        run.log([[0.75, 0.25], [0, 0], [0, 1], [0, 1]])
    likeliest, drawn = (run.job.policy().play(env, 400, draw=draw).total for draw in (False, True))
    assert (likeliest.mean, likeliest.model_value, drawn.model_value) == (9, 9, 0.75 * 9 + 0.25 * 34)
    assert_close((drawn.returns == 34).mean(), 0.25, 0.08)
    short = client.submit(RAGGED_MDP, "dynpg", horizon=1).wait().policy().play(env, 2)
    assert (short.max_steps, short.total.mean, short.total.model_value) == (1, 2, 2)
