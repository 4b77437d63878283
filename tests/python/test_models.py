"""Every way to upload gives the model that was meant, or an error."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pandas
from scipy import sparse

from dynpg import ApiError, ModelError
from support import SOURCE, arrays_of, assert_close, client, optimal_values, raises

random = np.random.default_rng(1)
P = random.random((3, 5, 5)) * (random.random((3, 5, 5)) < 0.5) + np.eye(5)
P /= P.sum(axis=2, keepdims=True)
R = random.normal(size=(5, 3))
SPARSE_P = [sparse.csr_matrix(P[0]), sparse.coo_array(P[1]), sparse.csc_array(P[2])]
STATES, ACTIONS = np.divmod(random.permutation(15), 3)


def test_gymnasium_environments_keep_their_values_start_and_grid() -> None:
    cases: list[tuple[str, dict[str, Any], Any]] = [
        ("FrozenLake-v1", {"desc": ["FFH", "SFG"]}, {"rows": 2, "columns": 3}),
        ("CliffWalking-v1", {"is_slippery": True}, {"rows": 4, "columns": 12}),
        ("Taxi-v3", {}, None),
    ]
    for name, settings, grid in cases:
        env: Any = gymnasium.make(name, **settings)
        mdp = client.upload_gymnasium(env, gamma=0.9)
        dense, rewards = arrays_of(env)
        expected, solution = optimal_values(dense, rewards, 0.9), mdp.solution()
        assert_close(solution.values, expected)
        assert_close(solution.value, expected @ env.unwrapped.initial_state_distrib)
        assert (mdp.info["name"], mdp.info["grid"]) == (name, grid)


def test_an_environment_that_its_table_does_not_describe_is_refused() -> None:
    with raises(ModelError, "CartPoleEnv has no transition table"):
        client.upload_gymnasium(gymnasium.make("CartPole-v1"), gamma=0.9)
    with raises(ModelError, "fickle_passenger"):
        client.upload_gymnasium(gymnasium.make("Taxi-v3", fickle_passenger=True), gamma=0.9)
    clipped = gymnasium.wrappers.ClipReward(gymnasium.make("CliffWalking-v1"), -1, 1)
    with raises(ModelError, "wrapper ClipReward"):
        client.upload_gymnasium(gymnasium.wrappers.TimeLimit(clipped, 10), gamma=0.9)
    with raises(ApiError, "no discount.* with gamma=0.95"):
        client.upload_gymnasium(clipped.unwrapped)


def test_a_start_is_a_state_or_probabilities_by_position_or_by_state() -> None:
    lake = gymnasium.make("FrozenLake-v1", desc=["SFFFG"])
    shuffled = pandas.Series([1, 0, 0, 0, 0], index=[3, 0, 1, 2, 4])
    for initial in (np.int64(3), np.eye(5)[3], [0, 0, 0, 1, 0], {np.int64(3): np.float32(1)}, shuffled):
        for mdp in (
            client.upload_gymnasium(lake, gamma=0.9, initial=initial),
            client.upload_mdptoolbox(P, R, gamma=0.9, initial=initial),
            client.upload_mdptoolbox(SPARSE_P, R, gamma=0.9, initial=initial),
            client.generate("garnet", {"states": np.int32(5)}, initial=initial),
        ):
            assert mdp.info["initial"]["states"] == [3]


def test_mdptoolbox_arrays_give_one_model_whether_dense_or_sparse() -> None:
    by_transition = np.random.default_rng(2).normal(size=P.shape).round()
    cases = [
        (R[:, 0], R[:, 0], R[:, [0, 0, 0]]),
        (R, sparse.csr_array(R), R),
        (by_transition, [sparse.csr_matrix(each) for each in by_transition], (P * by_transition).sum(axis=2).T),
    ]
    for dense_rewards, sparse_rewards, mean_rewards in cases:
        mdps = [
            client.upload_mdptoolbox(transitions, rewards, gamma=0.9)
            for transitions in (np.asfortranarray(P), SPARSE_P, np.fromiter(SPARSE_P, object))
            for rewards in (dense_rewards, sparse_rewards)
        ]
        assert len({mdp.info["hash"] for mdp in mdps}) == 1
        assert_close(mdps[0].solution().values, optimal_values(P, mean_rewards, 0.9))


def test_quantecon_arrays_give_one_model_in_every_form() -> None:
    rewards = np.where(np.eye(5, 3), -np.inf, R)
    mdps = [client.upload_quantecon(rewards, P.transpose(1, 0, 2), gamma=0.9)] + [
        client.upload_quantecon(rewards[STATES, ACTIONS], Q, STATES, ACTIONS, gamma=0.9)
        for Q in (P[ACTIONS, STATES], sparse.csr_matrix(P[ACTIONS, STATES]), sparse.coo_array(P[ACTIONS, STATES]))
    ]
    assert len({mdp.info["hash"] for mdp in mdps}) == 1
    assert_close(mdps[0].solution().values, optimal_values(P, rewards, 0.9))

    policy = client.submit(mdps[-1], "value_iteration", epsilon=1e-9).wait().policy()
    best = (rewards + 0.9 * (P @ optimal_values(P, rewards, 0.9)).T).argmax(axis=1)
    assert policy.actions.tolist() == [0, 1, 2]
    assert policy.greedy.tolist() == best.tolist()
    assert_close(policy.probabilities, np.eye(3)[best])


def test_repeated_cells_of_a_sparse_matrix_add_up_and_the_callers_stays_as_it_is() -> None:
    repeated = sparse.csr_array(([0.5, 0.5, 0.0, 1.0], [1, 1, 0, 1], [0, 3, 4]))
    mdp = client.upload_mdptoolbox([repeated], [1, 2], gamma=0.5)
    assert_close(mdp.solution().values, [3, 4])
    assert (mdp.info["transition_count"], repeated.nnz) == (2, 4)


def test_a_sparse_model_too_large_to_be_dense_arrives_with_its_start() -> None:
    count = 100_000
    mdp = client.upload_mdptoolbox([sparse.eye(count)], np.ones(count), gamma=0.5, initial=np.full(count, 1 / count))
    assert mdp.info["transition_count"] == mdp.info["initial"]["state_count"] == count


def test_faulty_mdptoolbox_arrays_are_refused_with_the_cause() -> None:
    emptied = sparse.csr_array(P[2] * (np.arange(5) != 4)[:, None])
    cases: list[tuple[Any, Any, str]] = [
        ([*SPARSE_P[:2], emptied], R, "state 4, action 2: the probabilities sum to 0"),
        ([*SPARSE_P[:2], sparse.eye(4)], R, r"P\[2\]: must have the shape \(5, 5\), not \(4, 4\)"),
        (SPARSE_P[0], R, "P: must be a list"),
        (SPARSE_P, R.T, r"R: must have the shape .* not \(3, 5\)"),
        (SPARSE_P, SPARSE_P[:2], "R: must have a matrix for each of the 3 actions"),
        (SPARSE_P, [sparse.eye(6)] * 3, r"R\[0\]: must have the shape"),
        ([sparse.eye(5) * 1j], R[:, 0], r"P\[0\]: .* real numbers"),
        (P, R * 1j, "R: .* real numbers"),
        ([[[1], [0, 1]]], [1, 1], "P: must be a rectangular array"),
    ]
    for transitions, rewards, cause in cases:
        with raises(ModelError, cause):
            client.upload_mdptoolbox(transitions, rewards, gamma=0.9)
    for transitions in (P / 2, [each / 2 for each in SPARSE_P]):
        with raises(ApiError, r"sum to 0\.5"):
            client.upload_mdptoolbox(transitions, R, gamma=0.9)


def test_faulty_quantecon_arrays_are_refused_with_the_cause() -> None:
    Q = sparse.csr_array(np.full((2, 2), 0.5))
    cases: list[tuple[Any, Any, Any, Any, str]] = [
        ([1, 1], Q, None, None, "needs s_indices and a_indices"),
        ([1, 1, 1], Q, [0, 1], [0, 0], "R: must have the shape"),
        ([1, 1], Q, [0], [0, 0], "s_indices: must have the shape"),
        ([1, 1], Q, [0, 1], [0, -1], "a_indices: must hold integers"),
        ([1, 1], Q / 2, [1, 1], [0, 0], "state 1, action 0: the pair is given twice"),
        ([1, 1], Q * 0, [0, 1], [0, 0], "state 0, action 0: the probabilities sum to 0"),
        ([-np.inf] * 2, Q, [0, 1], [0, 0], "state 0 has no action"),
        ([1, -np.inf], Q, [0, 1], [0, 0], "state 1 has no action"),
        ([1, 1], Q, [0, 0], [0, 1], "state 1 has no action"),
    ]
    for rewards, transitions, states, actions, cause in cases:
        with raises(ModelError, cause):
            client.upload_quantecon(rewards, transitions, states, actions, gamma=0.9)
    with raises(ApiError, "state 2"):
        client.upload_quantecon([1, 1, 1], Q[[0, 1, 1]], [0, 1, 2], [0, 0, 0], gamma=0.9)


def test_files_of_every_format_give_the_same_values() -> None:
    wear = np.array([[[0.75, 0.25, 0], [0, 0.5, 0.5], [0, 0, 1]], [[1, 0, 0]] * 3])
    expected = optimal_values(wear, np.array([[2, -1.5], [1, -1.5], [0, -4]]), 0.8)
    paths = list((SOURCE / "examples/mdps").iterdir())
    assert paths
    for path in paths:
        mdp = client.upload_file(path, gamma=0.8, name="γ & more+", grid=(1, 3))
        assert_close(mdp.solution().values, expected)
        assert (mdp.info["name"], mdp.info["grid"]) == ("γ & more+", {"rows": 1, "columns": 3})


def test_labels_stay_as_they_are_and_a_terminal_state_has_no_action() -> None:
    path = Path("labels.csv")
    path.write_text("state,action,next,reward\nhome,stay,home,0\nhome,go,7,0\n7,stop,end,1\n7,go,7,0\n")
    mdp = client.upload_file(path, gamma=0.5, format="csv")
    policy = client.submit(mdp, "policy_iteration").wait().policy()
    assert policy.states.tolist() == ["home", 7, "end"]
    assert policy.actions.tolist() == ["stay", "go", "stop"]
    assert policy.greedy.tolist() == mdp.solution().greedy.tolist() == ["go", "stop", None]
    assert policy.probabilities.tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
