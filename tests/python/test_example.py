"""The package as a new user meets it."""

from importlib import metadata
from pathlib import Path

import gymnasium
import numpy as np

import dynpg
from support import arrays_of, assert_close, blocks_of, client, optimal_values, run_example, run_python, warns


def test_the_documented_examples_print_what_they_say_and_find_the_optimum() -> None:
    # The lines for PyTorch have a test of their own.
    names = run_example("\n".join(block for block in blocks_of("python.md") if "import torch" not in block))

    P, R = arrays_of(gymnasium.make("FrozenLake-v1"))
    policy = names["policy"]
    chain, rewards = np.einsum("sa,ast->st", policy.probabilities, P), (policy.probabilities * R).sum(axis=1)
    assert_close(policy.values, np.linalg.solve(np.eye(16) - 0.95 * chain, rewards))
    assert_close(policy.values, optimal_values(P, R, 0.95), 1e-6)


def test_the_tutorials_two_ways_in_work_as_printed() -> None:
    Path("machine.csv").write_text(*blocks_of("tutorial.md", "csv machine.csv"))
    own_method, own_simulator = blocks_of("tutorial.md")
    table = run_example(own_method)["experiment"].wait().comparison()
    assert table["method"].tolist() == [None, "mirror-ascent"] and table["within"].tolist() == [1, 1]
    with warns(UserWarning, "disagree"):
        run_example(own_simulator)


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
