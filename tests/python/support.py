"""The daemon that tests/python.sh started, and what several tests need."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any
from unittest import TestCase

import numpy as np

import dynpg

SOURCE = Path(os.environ["DYNPG_SOURCE"])
SERVER = os.environ["TEST_SERVER"]
TOKEN = (Path.home() / ".local/state/dynpg/admin.token").read_text().strip()
client = dynpg.Client(SERVER, TOKEN)
raises = TestCase().assertRaisesRegex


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
