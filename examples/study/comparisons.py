"""The methods against each other, on equal budgets and seeds."""

import math
from typing import Any, NamedTuple

import gymnasium
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from common import NAMES, Json, client, constant, generate, print_table
from dynpg import Job, Mdp, method

MODELS: dict[str, tuple[str, Json]] = {
    "committal": ("committal", {}),
    "FrozenLake": ("frozen_lake", {}),
    "CliffWalking": ("cliff_walking", {}),
    "RiverSwim": ("river_swim", {"small_reward": 0.005, "large_reward": 10}),
    "lock": ("combination_lock", {}),
    "Garnet": ("garnet", {"states": 20}),
}
SMALLEST_SHARE = 1e-6
PSDP_EPOCHS = [4, 8, 16, 32, 64]


def percent(share: float) -> str:
    return "0" if share <= SMALLEST_SHARE else f"{float(f'{100 * share:.2g}'):g}"


class Tuned(NamedTuple):
    """The shares of the uniform policy's gap that a method leaves in the median run."""

    default: float
    default_steps: float
    settings: Any
    shares: Any

    def best(self) -> str:
        """A star says that it is at an end of the sweep, and better than the rest."""
        is_at_edge = self.shares.min() < self.shares[1:-1].min()
        return f"{percent(self.shares.min())} ({self.settings[self.shares.argmin()]:g}{'*' * int(is_at_edge)})"


def decades(algorithm: str, lowest: int, field: str = "schedule.step_size", **spec: Any) -> Json:
    return method(
        algorithm, {field: {"log": [10.0**lowest, 10.0 ** (lowest + 4), 5]}}, **{"schedule": "constant"} | spec
    )


def tune(name: str, methods: list[Json], default: Json, **base: Any) -> dict[str, Tuned]:
    """Runs each method with its defaults, and with each of the five settings of its one knob."""
    untuned = [method(each["base"]["algorithm"], **default) for each in methods]
    sweep, results = client().sweep(name, methods=untuned + methods, **base).wait(), {}
    for each in methods:
        algorithm, (knob,) = each["base"]["algorithm"], each["sweep"]
        table = sweep.comparison(where={"algorithm": algorithm})
        left = np.maximum(1 - table["closed.median"], SMALLEST_SHARE)
        settings = PSDP_EPOCHS if algorithm == "psdp" else table[f"differs.{knob}"][1:]
        results[algorithm] = Tuned(left[0], table["steps_used"][0], settings, left[1:])
    return results


def sampled(small: bool, budget: float) -> Json:
    return {"gradient": "sampled", "seeds": 2 if small else 10, "stop": {"interactions": budget}}


def episodes_per_epoch(budget: float, epochs: float) -> int:
    """An episode of epoch h has h + 1 interactions, unless it ends."""
    return max(1, int(2 * budget / epochs / (epochs + 1)))


def standard_models(small: bool) -> Figure:
    """Each method's knob is its step size, but PSDP's number of epochs and TRPO's divergence."""
    budget, epochs, results = 1e4 if small else 3e6, 30, {}
    in_epochs = constant(steps=episodes_per_epoch(budget, epochs))
    for name, (generator, params) in list(MODELS.items())[: 2 if small else None]:
        mdp = generate(generator, 0.9, **params)
        methods = [
            decades("dynpg", -2, schedule=in_epochs),
            decades(
                "dynac", -2, schedule=in_epochs, critic_samples=max(1, int(budget / epochs / mdp.info["pair_count"]))
            ),
            method(
                "psdp", {"batch": [episodes_per_epoch(budget, count) for count in PSDP_EPOCHS]}, schedule="constant"
            ),
            *map(decades, ("pg", "npg", "actor_critic", "ppo", "q_learning"), (-3, -4, 0, -4, -4)),
            decades("trpo", -4, "kl"),
        ]
        results[name] = tune(name, methods, {}, mdp=mdp, **sampled(small, budget))
    for caption, cell in (("the best setting", Tuned.best), ("the defaults", lambda tuned: percent(tuned.default))):
        rows = ([title, *(cell(each[algorithm]) for each in results.values())] for algorithm, title in NAMES.items())
        print_table(f"The percentage of the gap that is left with {caption}", ["Method", *results], rows)
    return draw_settings(results)


def draw_settings(results: dict[str, dict[str, Tuned]]) -> Figure:
    figure, axes = plt.subplots(2, 3, figsize=(9, 5.4), sharex=True, sharey=True)
    for axis, (model, methods) in zip(axes.flat, results.items(), strict=False):
        shares, rows = np.array([methods[algorithm].shares for algorithm in NAMES]), np.arange(len(NAMES))
        axis.semilogx(shares.ravel(), rows.repeat(shares.shape[1]), ".", color="#aaaaaa", label="a setting")
        axis.semilogx(shares.min(axis=1), rows, "o", color="#0072b2", label="the best of five")
        axis.semilogx([methods[each].default for each in NAMES], rows, "x", color="#d55e00", label="the default")
        axis.set(title=model, yticks=rows, yticklabels=NAMES.values(), ylim=(len(NAMES) - 0.5, -0.5))
        axis.grid(axis="y", color="#eeeeee")
    axes[0][1].legend(loc="lower center", bbox_to_anchor=(0.5, 1.12), ncols=3, frameon=False)
    figure.supxlabel("share of the uniform policy's gap that is left")
    return figure


def finite_horizons(small: bool) -> None:
    """A step of PG updates the policies of all times, and one of DynPG one time's: an epoch gets all of PG's steps."""
    cases = [("Garnet", 5), ("Garnet", 20), ("lock", 10), ("RiverSwim", 20), ("FrozenLake", 20), ("CliffWalking", 20)]
    steps, budget = (10, 1e4) if small else (1000, 3e6)
    exact_rows, sampled_rows = [], []
    for model, horizon in cases[: 1 if small else None]:
        name, base = (
            f"{model}, {horizon}",
            {"mdp": generate(MODELS[model][0], 1, **MODELS[model][1]), "horizon": horizon},
        )
        methods = [decades("dynpg", 1, schedule=constant(steps=steps)), decades("pg", 1, stop={"steps": steps})]
        dynamic, pg = tune(
            f"{name}, exact", methods, {"stop": {"converged": True, "steps": 100 * steps}}, **base
        ).values()
        efforts = (
            f"{percent(each.default)} in {n * each.default_steps:,.0f}" for each, n in ((dynamic, 1), (pg, horizon))
        )
        exact_rows.append([name, dynamic.best(), pg.best(), *efforts])
        methods = [
            decades("dynpg", -3, schedule=constant(steps=episodes_per_epoch(budget, horizon))),
            decades("pg", -3),
        ]
        dynamic, pg = tune(f"{name}, sampled", methods, {}, **base, **sampled(small, budget)).values()
        sampled_rows.append([name, dynamic.best(), pg.best(), percent(dynamic.default), percent(pg.default)])
    head = ["Model, horizon", "DynPG, tuned", "PG, tuned", "DynPG, `auto`", "PG, `auto`"]
    print_table("The percentage of the gap that is left, and the updates of single policies. Exact", head, exact_rows)
    print_table("Sampled", head, sampled_rows)


def scientific(number: float) -> str:
    exponent = math.floor(math.log10(number))
    power = "10" + str(exponent).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{number / 10**exponent:.2g}·{power}".removeprefix("1·")


def far_sighted_models() -> dict[str, Mdp]:
    slippery, taxi = gymnasium.make("CliffWalking-v1", is_slippery=True), gymnasium.make("Taxi-v3")
    return {
        "RiverSwim, 20 states": generate("river_swim", 0.99, states=20),
        "RiverSwim, 6 states": generate("river_swim", 0.999),
        "FrozenLake 8x8": generate("frozen_lake", 0.99, map="8x8"),
        "Garnet, 100 states": generate("garnet", 0.99),
        "CliffWalking": generate("cliff_walking", 0.99),
        "Slippery CliffWalking": client().upload_gymnasium(slippery.unwrapped, gamma=0.99),
        "Taxi": client().upload_gymnasium(taxi.unwrapped, gamma=0.99),
        "inventory": generate("inventory", 0.95),
        "committal": generate("committal", 0.99),
    }


def defaults(small: bool) -> None:
    """Each sampled method with auto, in the interactions that DynPG takes by default."""
    rows = []
    for name, mdp in far_sighted_models().items():
        naive = client().submit(mdp, "dynpg", stop={"epochs": 1}).wait().trace()["gap"].min()
        base = sampled(small, 1e4) | ({} if small else {"stop": None})
        first = client().submit(mdp, "dynpg", **base)
        budget = first.spec["stop"]["interactions"]
        others = client().sweep(name, methods=list(NAMES)[1:], mdp=mdp, **sampled(small, budget))
        closed = [100 * (1 - job.wait().runs()["gap"] / naive) for job in (first, *others.jobs())]
        cells = (f"{round(np.median(each), 1) + 0:g}, {round(each.min(), 1) + 0:g}" for each in closed)
        rows.append([f"{name}, {mdp.gamma:g}", scientific(budget), *cells])
    head = ["Model, γ", "Interactions", *NAMES.values()]
    print_table("The percentage of the gap that is closed, the median and the worst", head, rows)


def seconds_to_close(job: Job, share: float) -> float:
    """Of training, until so much of the uniform policy's gap is closed, and stays closed."""
    trace = job.wait().trace()
    worst_ahead = np.maximum.accumulate(trace["gap"][::-1])[::-1]
    return float(min(trace["seconds"][worst_ahead <= (1 - share) * trace["gap"][0]], default=math.inf))


def learning_times(small: bool) -> None:
    """Each sampled method with all of its defaults. Each seed is a job, so that none gains from its neighbours."""
    rows = []
    for name, mdp in list(far_sighted_models().items())[: 1 if small else None]:
        rows.append([f"{name}, {mdp.gamma:g}"])
        for algorithm in NAMES:
            base = sampled(small, 1e4) | {"seeds": 1} | ({} if small else {"stop": None})
            jobs = [client().submit(mdp, algorithm, first_seed=seed, **base) for seed in range(1 if small else 3)]
            seconds = np.median([seconds_to_close(job, 0.95) for job in jobs])
            rows[-1].append(f"{float(f'{1e3 * seconds:.2g}'):g}" if seconds < math.inf else "never")
    print_table("Milliseconds to close 95% of the gap, the median", ["Model, γ", *NAMES.values()], rows)


def memory(small: bool) -> None:
    """The server's own account of a run's memory, against its epochs."""
    mdp, rows = generate("garnet", 0.99, states=100 if small else 10000), []
    for algorithm in ("dynpg", "dynac"):
        plans = (client().plan(mdp, algorithm, gradient="sampled", stop={"epochs": count}) for count in (10, 100, 1000))
        rows.append([NAMES[algorithm], *(f"{plan['estimate']['memory_bytes'] / 1e6:.0f} MB" for plan in plans)])
    print_table("One run and its checkpoint", ["Epochs", "10", "100", "1000"], rows)
