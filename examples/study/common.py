"""What the study's parts share."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import dynpg

Json = dict[str, Any]
NAMES = {
    "dynpg": "DynPG",
    "dynac": "DynAC",
    "psdp": "PSDP",
    "pg": "PG",
    "npg": "NPG",
    "actor_critic": "Actor-critic",
    "ppo": "PPO",
    "trpo": "TRPO",
    "q_learning": "Q-learning",
}
client = cache(dynpg.Client)


def generate(generator: str, gamma: float, **params: Any) -> dynpg.Mdp:
    return client().generate(generator, params, gamma=gamma)


def constant(**fields: float) -> Json:
    return {"kind": "constant", **fields}


def print_table(caption: str, head: list[str], rows: Iterable[Iterable[str]]) -> None:
    first, *others = (f"| {' | '.join(row)} |" for row in (head, *rows))
    print(f"{caption}:\n", first, "|---" * len(head) + "|", *others, "", sep="\n")
