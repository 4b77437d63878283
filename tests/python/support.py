"""The daemon that tests/python.sh started, and what several tests need."""

import io
import os
import re
import signal
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Any
from unittest import TestCase

import numpy as np

import dynpg

PROGRAM = os.environ["DYNPG"]
SOURCE = Path(os.environ["DYNPG_SOURCE"])
SERVER = os.environ["TEST_SERVER"]
TOKEN = (Path.home() / ".local/state/dynpg/admin.token").read_text().strip()
client = dynpg.Client(SERVER, TOKEN)
raises = TestCase().assertRaisesRegex
warns = TestCase().assertWarnsRegex
# Its states name their actions in different orders, one lacks an action, and one is terminal.
RAGGED = {
    "gamma": 0.5,
    "initial": "x",
    "states": ["x", "end", "y", "z"],
    "terminal_states": ["end"],
    "transitions": [
        ["x", "a", "y", 1, 1],
        ["x", "b", "z", 1, 2],
        ["y", "b", "end", 1, 8],
        ["y", "a", "end", 1, 16],
        ["z", "b", "end", 1, 32],
    ],
}


def quiet(test: Callable[[], None]) -> Callable[[], None]:
    """For a test whose jobs are not meant to learn. Any other warning fails it."""

    @wraps(test)
    def run() -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            warnings.simplefilter("ignore", dynpg.JobWarning)
            test()

    return run


@contextmanager
def daemon(*options: str | Path) -> Iterator["subprocess.Popen[str]"]:
    """A further one, which the test may kill."""
    command = [PROGRAM, "serve", "--listen", "127.0.0.1:0", "--workers", "1", "--show-link", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("Sign in" in line for line in process.stdout or [])
            yield process
        finally:
            expected = 0 if process.returncode is None else -signal.SIGKILL
            process.terminate()
    assert process.returncode == expected


def blocks_of(page: str, kind: str = "python") -> list[str]:
    return re.findall(f"```{kind}\n(.*?)```", (SOURCE / "docs" / page).read_text(), re.DOTALL)


def run_example(code: str, **names: Any) -> dict[str, Any]:
    """Returns its variables. If it has comments "# prints:", they must be its output."""
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    if expected := re.findall("# prints: (.*)", code):
        assert printed.getvalue().splitlines() == expected, printed.getvalue()
    return names


def optimal_values(P: Any, R: Any, gamma: float) -> Any:
    """Value iteration on P[action][state][next] and R[state][action], for a gamma of at most 0.95."""
    values = np.zeros(len(R))
    for _ in range(700):
        values = (R + gamma * (P @ values).T).max(axis=1)
    return values


def arrays_of(env: Any) -> tuple[Any, Any]:
    """The rows of P lack the probability that the episode ends."""
    table = env.unwrapped.P
    P, R = np.zeros((len(table[0]), len(table), len(table))), np.zeros((len(table), len(table[0])))
    for state, action in np.ndindex(R.shape):
        for probability, following, reward, terminated in table[state][action]:
            P[action, state, following] += 0 if terminated else probability
            R[state, action] += probability * reward
    return P, R


def assert_close(found: Any, expected: Any, tolerance: float = 1e-9) -> None:
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, equal_nan=False)


def run_python(code: str, **streams: Any) -> str:
    command = [sys.executable, "-c", code]
    return str(subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **streams).stdout)
