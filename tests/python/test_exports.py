"""The lines of docs/mdps.md, run as they are printed. Each file must give the values of the model that was meant."""

import re
import subprocess
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pandas
from quantecon.markov import DiscreteDP  # type: ignore[import-untyped]
from scipy import sparse

from dynpg import Mdp, ModelError
from support import SOURCE, arrays_of, assert_close, client, optimal_values, raises

# Each paragraph of a block starts with a comment that names its tool.
BLOCKS = dict(re.findall(r"```(python|r)\n(.*?)```", (SOURCE / "docs/mdps.md").read_text(), re.DOTALL))
IMPORTS, *PYTHON_PARAGRAPHS = BLOCKS["python"].split("\n\n")
LINES = {re.split("[:\n]", text)[0].removeprefix("# "): text for text in PYTHON_PARAGRAPHS + BLOCKS["r"].split("\n\n")}

random = np.random.default_rng(3)
P = random.random((3, 4, 4)) * (random.random((3, 4, 4)) < 0.5) + np.eye(4)
P /= P.sum(axis=2, keepdims=True)
BY_TRANSITION = random.normal(size=P.shape)
R = (P * BY_TRANSITION).sum(axis=2).T
START = np.array([0, 0.25, 0, 0.75])
A, S, N = P.nonzero()
COLUMNS = {"state": S, "action": A, "next": N, "probability": P[A, S, N], "reward": BY_TRANSITION[A, S, N]}
VALUES = optimal_values(P, R, 0.95)


def upload(tool: str, **options: Any) -> Mdp:
    (name,) = re.findall(r'"(m\.\w+)"', LINES[tool])
    mdp = client.upload_file(name, **options)
    Path(name).unlink()
    return mdp


def run_in_python(tool: str, **names: Any) -> None:
    exec(f"{IMPORTS}\n{LINES[tool]}", names)


def run_in_r(tool: str, setting: str) -> None:
    subprocess.run(["Rscript", "--vanilla", "-"], input=f"{setting}\n{LINES[tool]}\n", text=True, check=True)


def r_vector(array: Any) -> str:
    return f"c({', '.join(map(str, array.ravel(order='F').tolist()))})"


def assert_solution(mdp: Mdp, values: Any = VALUES, start: Any = START) -> None:
    solution = mdp.solution()
    assert_close(solution.values, values)
    assert_close(solution.value, values @ start)


def test_no_documented_export_is_without_a_test() -> None:
    tools = ["Gymnasium", "pymdptoolbox", "QuantEcon.py", "NumPy", "pandas", "MDPtoolbox", "A data frame"]
    assert list(LINES) == tools


def test_the_gymnasium_line_keeps_values_and_start_and_tells_of_the_time_limit() -> None:
    cases: list[tuple[str, dict[str, Any], list[str]]] = [
        ("FrozenLake-v1", {}, ["100"]),
        ("CliffWalking-v1", {}, []),
        ("Taxi-v3", {"is_rainy": True}, ["200"]),
    ]
    for name, settings, limits in cases:
        env: Any = gymnasium.make(name, **settings)
        run_in_python("Gymnasium", env=env)
        mdp = upload("Gymnasium")
        assert_solution(mdp, optimal_values(*arrays_of(env), 0.95), env.unwrapped.initial_state_distrib)
        assert re.findall(r"time limit of (\d+)", " ".join(mdp.info["remarks"])) == limits


def test_the_gymnasium_line_refuses_what_the_table_lacks() -> None:
    with raises(ModelError, "fickle_passenger"):
        run_in_python("Gymnasium", env=gymnasium.make("Taxi-v3", fickle_passenger=True))
    with raises(ModelError, "StickyAction"):
        run_in_python("Gymnasium", env=gymnasium.wrappers.StickyAction(gymnasium.make("FrozenLake-v1"), 0.25))


def test_the_pymdptoolbox_line_takes_dense_and_sparse_arrays() -> None:
    matrices = [sparse.csr_matrix(each) for each in P]
    for transitions in (P, matrices, np.fromiter(matrices, object)):
        for rewards in (R, BY_TRANSITION, [sparse.csr_matrix(each) for each in BY_TRANSITION]):
            run_in_python("pymdptoolbox", P=transitions, R=rewards, start=START)
            assert_solution(upload("pymdptoolbox"))


def test_the_quantecon_line_gives_the_values_that_quantecon_finds() -> None:
    rewards = np.where(np.eye(4, 3), -np.inf, R)
    states, actions = np.random.default_rng(4).permutation(np.argwhere(np.isfinite(rewards))).T
    by_pairs = P[actions, states]
    models = [DiscreteDP(rewards, P.transpose(1, 0, 2), 0.9)] + [
        DiscreteDP(rewards[states, actions], Q, 0.9, states, actions) for Q in (by_pairs, sparse.csr_matrix(by_pairs))
    ]
    values = models[0].solve("policy_iteration").v
    for ddp in models:
        run_in_python("QuantEcon.py", ddp=ddp, start=START)
        assert_solution(upload("QuantEcon.py"), values)


def test_the_numpy_and_pandas_lines_keep_the_values() -> None:
    run_in_python("NumPy", s=S, a=A, n=N, p=COLUMNS["probability"], r=COLUMNS["reward"], start=START)
    assert_solution(upload("NumPy"))
    run_in_python("pandas", frame=pandas.DataFrame(COLUMNS).sample(frac=1, random_state=1))
    assert_solution(upload("pandas", gamma=0.95, initial=3), start=np.eye(4)[3])


def test_the_line_for_mdptoolbox_in_r_takes_arrays_and_lists_of_sparse_matrices() -> None:
    def dense(array: Any) -> str:
        return f"array({r_vector(array)}, {r_vector(np.array(array.shape))})"

    def listed(array: Any) -> str:
        return f"list({', '.join(f'Matrix::Matrix({dense(each)}, sparse = TRUE)' for each in array)})"

    for transitions, rewards in (
        (dense(P.transpose(1, 2, 0)), dense(R)),
        (dense(P.transpose(1, 2, 0)), dense(BY_TRANSITION.transpose(1, 2, 0))),
        (listed(P), listed(BY_TRANSITION)),
    ):
        run_in_r("MDPtoolbox", f"P <- {transitions}\nR <- {rewards}\nstart <- {r_vector(START)}")
        assert_solution(upload("MDPtoolbox", gamma=0.95))


def test_the_line_for_a_data_frame_in_r_keeps_states_that_count_from_1() -> None:
    names = ("idstatefrom", "idaction", "idstateto", "probability", "reward")
    columns = (S + 1, A + 1, N + 1, COLUMNS["probability"], COLUMNS["reward"])
    arguments = ",\n".join(f"{name} = {r_vector(column)}" for name, column in zip(names, columns, strict=True))
    run_in_r("A data frame", f"mdp <- data.frame({arguments})")
    assert_solution(upload("A data frame", gamma=0.95, initial=1), start=np.eye(4)[0])
