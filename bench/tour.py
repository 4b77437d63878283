"""Times each feature on a small and a large input: jobs through HTTP, the command line and Python, and the rest through HTTP."""

import asyncio
import io
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Awaitable, Callable
from pathlib import Path

import numpy as np

from models import Model, garnet
from server import PROGRAM, Json, Server
from service import seconds_of

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients/python"))
import dynpg

SAMPLED = {"gradient": "sampled", "stop": {"interactions": 2e7}, "seeds": 2}
CONSTANT = SAMPLED | {"schedule": {"kind": "constant", "step_size": 0.02, "steps": 100000}}
REINFORCE = SAMPLED | {"algorithm": "pg", "schedule": {"kind": "constant", "step_size": 0.02}}
NETWORK = SAMPLED | {"network": {}, "stop": {"interactions": 1e5}, "trace": {"every": 10**9}}
JOBS: dict[str, Json] = {
    "default exact DynPG": {},
    "default exact DynPG, γ = 0.999": {"gamma": 0.999},
    "default exact DynAC": {"algorithm": "dynac"},
    "default exact PG, 200 steps": {"algorithm": "pg", "stop": {"steps": 200}},
    "policy iteration": {"algorithm": "policy_iteration"},
    "a point at each of 1000 steps": {
        "schedule": {"kind": "constant", "step_size": 100, "steps": 100},
        "stop": {"steps": 1000},
        "trace": {"every": 1, "policy": "current"},
    },
    "exact DynPG, Adam": {"update": "plain", "optimizer": {"kind": "adam"}, "stop": {"epochs": 20}},
    "exact DynPG, a horizon of 20": {"gamma": 1, "horizon": 20},
    "exact NPG": {"algorithm": "npg"},
    "exact PSDP": {"algorithm": "psdp"},
    "default sampled DynPG": SAMPLED,
    "default sampled DynAC": SAMPLED | {"algorithm": "dynac"},
    "default sampled PG": SAMPLED | {"algorithm": "pg"},
    **{f"default {name}": SAMPLED | {"algorithm": name} for name in ("actor_critic", "ppo", "trpo", "q_learning")},
    **{f"{name}, a network, 10⁵ interactions": NETWORK | {"algorithm": name} for name in ("dynpg", "dynac", "ppo", "trpo")},
    "sampled DynPG": CONSTANT,
    "sampled DynPG, batches": CONSTANT | {"batch": 64, "baseline": True},
    "sampled DynPG, natural": CONSTANT | {"update": "natural"},
    "sampled DynPG, entropy": CONSTANT | {"entropy": 0.1},
    "sampled DynPG, features": CONSTANT | {"features": "one_hot"},
    "sampled PG": REINFORCE,
    "sampled PG, batches": REINFORCE | {"batch": 64, "baseline": True},
    "sampled PG, entropy": REINFORCE | {"entropy": 0.1},
    "sampled PG, features": REINFORCE | {"features": "one_hot"},
}


def gymnasium(m: Model) -> bytes:
    outcomes = np.stack([m.probability, m.successor, np.broadcast_to(m.reward[:, :, None], m.successor.shape)], 3).tolist()
    table = {s: {a: [[p, int(n), r, False] for p, n, r in row] for a, row in enumerate(rows)} for s, rows in enumerate(outcomes)}
    return json.dumps(table).encode()


def csv(m: Model) -> bytes:
    return "\n".join([",".join(m.columns()), *(",".join(map(str, row)) for row in m.native()["transitions"])]).encode()


def dense(m: Model) -> np.ndarray:
    """[S, A, S]"""
    kernel, (s, a, _) = np.zeros((*m.reward.shape, len(m.actions))), np.indices(m.successor.shape)
    np.add.at(kernel, (s, a, m.successor), m.probability)
    return kernel


def cassandra(m: Model) -> bytes:
    kernel, (states, actions) = dense(m), m.reward.shape
    lines = [f"discount: {m.gamma}", "values: reward", f"states: {states}", f"actions: {actions}"]
    lines += [f"T: {a} : {s} : {n} {kernel[s, a, n]}" for s, a, n in zip(*kernel.nonzero())]
    return "\n".join(lines + [f"R: {a} : {s} : * {r}" for (s, a), r in np.ndenumerate(m.reward)]).encode()


def quantecon(m: Model) -> bytes:
    file = io.BytesIO()
    np.savez(file, R=m.reward, Q=dense(m))
    return file.getvalue()


def mdptoolbox(m: Model) -> bytes:
    return json.dumps({"P": dense(m).transpose(1, 0, 2).tolist(), "R": m.reward.tolist()}).encode()


# Each with the states of its large model.
FILES: dict[str, tuple[Callable[[Model], bytes], int]] = {
    "native": (lambda m: json.dumps(m.native()).encode(), 50_000),
    "gymnasium": (gymnasium, 50_000),
    "csv": (csv, 50_000),
    "npz": (Model.npz, 50_000),
    "cassandra": (cassandra, 4000),
    "quantecon .npz": (quantecon, 2000),
    "mdptoolbox JSON": (mdptoolbox, 1000),
}
READS = ["/jobs/{job}/" + part for part in ("summary", "summary?format=csv", "runs", "trace?format=csv", "traces", "policy")]
READS += ["/experiments/{experiment}/comparison", "/experiments/{experiment}/bundle"]
READS += ["/mdps/{mdp}/definition?format=" + name for name in ("native", "csv", "npz")]


async def report(what: str, *works: Awaitable[object]) -> None:
    print(f"{what:44}", *[f"{1e3 * await seconds_of(work):9.1f} ms" for work in works], flush=True)


def options_of(spec: Json, prefix: str = "--") -> list[str]:
    options = []
    for name, value in spec.items():
        option = prefix + name.replace("_", "-")
        if isinstance(value, dict) and value:
            options += options_of(value, option + "-")
        else:
            options.append(option if value is True else f"{option}={value}")
    return options


async def tour(server: Server) -> None:
    client = await server.connect()
    settings = {"DYNPG_SERVER": f"http://127.0.0.1:{server.port}", "DYNPG_TOKEN": client.token}
    python = dynpg.Client(*settings.values())

    async def by_command(spec: Json) -> None:
        command = [PROGRAM, "submit", str(spec.pop("mdp")), "--watch", *options_of(spec)]
        subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)

    async def by_python(spec: Json) -> None:
        python.submit(**spec).wait().runs()

    print("Jobs on 50 and 5000 states, by HTTP, then by the command line, then by Python")
    print("Sampled ones have 2 seeds of 2·10⁷ interactions")
    mdps = [await client.create("/mdps?gamma=0.95", garnet(states, 4, 5, 0.95, 1).npz()) for states in (50, 5000)]
    for name, spec in JOBS.items():
        await report(name, *[run({"algorithm": "dynpg", "mdp": mdp} | spec) for run in (client.run, by_command, by_python) for mdp in mdps])

    print("Uploads of 50 states, and of many")
    for seed, (name, (write, most)) in enumerate(FILES.items(), 2):
        files = [write(garnet(states, 4, 5, 0.95, seed)) for states in (50, most)]
        await report(f"{name}, {len(files[1]) / 1e6:.0f} MB", *[client.create("/mdps?gamma=0.95", file) for file in files])

    print("Results of 4 jobs with 10 seeds on 50 states, and with 200 seeds on 5000")
    ids = []
    for mdp, seeds in zip(mdps, (10, 200)):
        base = REINFORCE | {"mdp": mdp, "seeds": seeds, "stop": {"interactions": 2000}}
        experiment = await client.create("/experiments", {"base": base, "sweep": {"rollout": [20, 40, 80, 160]}})
        jobs = [await client.finish(job["id"]) for job in (await client.get(f"/experiments/{experiment}/jobs"))["jobs"]]
        ids.append({"mdp": mdp, "experiment": experiment, "job": jobs[0]})
    for route in READS:
        await report(route, *[client.call("GET", route.format_map(each)) for each in ids])


async def main() -> None:
    with Server() as server:
        await tour(server)


if __name__ == "__main__":
    warnings.simplefilter("ignore", dynpg.JobWarning)
    asyncio.run(main())
