"""The package as a new user meets it."""

import io
import re
from contextlib import redirect_stdout
from importlib import metadata
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import dynpg
from support import SOURCE, arrays_of, assert_close, client, optimal_values, run_python


def test_the_documented_example_prints_what_it_says_and_finds_the_optimum() -> None:
    (example,) = re.findall(r"```python\n(.*?)```", (SOURCE / "docs/python.md").read_text(), re.DOTALL)
    names: dict[str, Any] = {}
    with redirect_stdout(io.StringIO()) as printed:
        exec(example, names)
    assert printed.getvalue().splitlines() == re.findall("# prints: (.*)", example)

    P, R = arrays_of(gymnasium.make("FrozenLake-v1"))
    policy = names["policy"]
    chain, rewards = np.einsum("sa,ast->st", policy.probabilities, P), (policy.probabilities * R).sum(axis=1)
    assert_close(policy.values, np.linalg.solve(np.eye(16) - 0.95 * chain, rewards))
    assert_close(policy.values, optimal_values(P, R, 0.95), 1e-6)


def test_pip_installs_a_typed_package_of_the_servers_version() -> None:
    assert (Path.home() / "site/dynpg/py.typed").samefile(Path(dynpg.__file__).with_name("py.typed"))
    assert metadata.version("dynpg") == client.info["version"]
    assert [need.split()[0] for need in metadata.requires("dynpg") or [] if "extra" not in need] == ["numpy"]


def test_numpy_is_all_that_it_imports() -> None:
    code = """
import sys
before = set(sys.modules)
import dynpg
client = dynpg.Client()
client.submit(client.upload_mdptoolbox([[[1]]], [1], gamma=0.5), "pg").wait().runs()
print(*sorted({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))
"""
    assert run_python(code).split() == ["dynpg", "numpy"]
