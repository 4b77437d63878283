"""From a sweep to a ranking, its table and its figures; and many jobs at once."""

import io
import pickle
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import trim_mean

import dynpg
from support import TOKEN, assert_close, client, quiet, raises, run_python, warns

ODD_NAME = "_R&D $^$"
mdp = client.generate("garnet", {"states": 4, "actions": 2, "branches": 2}, gamma=0.8)


@cache
def tuned() -> dynpg.Ranking:
    models = dynpg.generated("garnet", {"states": 10}, {"seed": range(1, 3)}, gamma=0.8)
    pg = dynpg.method("pg", {"schedule.step_size": {"log": [1e-4, 1e-2, 3]}}, schedule="constant", name=ODD_NAME)
    methods = [pg, dynpg.method("dynpg", name="DynPG")]
    return client.tune("tuning", models, methods, by="name", seeds=4, fresh_seeds=6, stop={"interactions": 2000})


def edges_of_band(axes: Any, x: float) -> list[float]:
    corners = axes.collections[0].get_paths()[0].vertices
    heights = corners[corners[:, 0] == x, 1]
    return [heights.min(), heights.max()]


@quiet
def test_tuning_ranks_the_winners_on_fresh_seeds() -> None:
    ranking = tuned()
    assert (ranking.tuning.info["confirmed"], ranking.info["confirmed"]) == (False, True)
    assert "flatter" in repr(ranking.tuning)
    winners = ranking.tuning.best.to_pandas().query("group == @ODD_NAME")
    assert winners["settings.schedule.kind"].tolist() == ["auto", "auto"]
    assert winners["tried"].tolist() == [4, 4]
    assert not winners["at_edge"].any()
    assert ranking["group"].tolist() == ["DynPG", ODD_NAME]
    runs = [client.job(job).runs() for job in ranking.best["job"][2:]]
    assert [each["seed"].tolist() for each in runs] == [list(range(4, 10))] * 2
    closed = np.concatenate([each["closed"] for each in runs])
    assert_close(ranking["closed.iqm"][1], trim_mean(closed, 0.25))
    assert_close(ranking["profile"][1], (closed > ranking["levels"][1][:, None]).mean(axis=1))
    assert r"R{\&}D" in ranking.latex()
    assert len(ranking.to_pandas()) == 2


@quiet
def test_tuning_leaves_out_a_setting_that_fails() -> None:
    steep = client.upload_mdptoolbox([[[1]], [[1]]], [[1e90, -1e90]], gamma=0.5)
    base: dict[str, Any] = {"schedule": "constant", "seeds": 2, "stop": {"interactions": 100}}
    with warns(dynpg.JobWarning, "diverged.*leaves out"):
        ranking = client.tune("steep", steep, ["pg"], {"schedule.step_size": [1e-92, 1e300]}, **base)
    assert client.job(ranking.best["job"][0]).spec["schedule"]["step_size"] == 1e-92
    with raises(dynpg.JobError, "diverged"):
        client.tune("steep", steep, ["pg"], {"schedule.step_size": [1e300]}, **base)


@quiet
def test_a_rankings_figure_has_its_numbers_and_fonts_for_print() -> None:
    ranking = tuned()
    figure = ranking.plot()
    scores, profiles = figure.axes
    assert_close([line.get_xdata() for line in scores.lines], ranking["closed.iqm"][:, None])
    assert_close([bar.get_bbox().x1 for bar in scores.containers[1]], ranking["closed.ci_high"][1])
    assert_close(profiles.lines[1].get_ydata(), ranking["profile"][1][:-1])
    assert len(figure.legends[0].get_texts()) == 2
    curves = client.experiment(ranking.info["experiment"]).plot().axes[0]
    looks = [{line.get_label(): line.get_color() for line in axes.lines} for axes in (profiles, curves)]
    assert looks[0] == looks[1]
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert b"/FontFile2" in pdf.getvalue()
    assert b"/Type3" not in pdf.getvalue()
    own, axes = plt.subplots()
    assert ranking.plot("profiles", ax=axes) is own
    with raises(ValueError, "2 panels"):
        ranking.plot(ax=axes)
    plt.close("all")


@quiet
def test_bands_are_the_runs_statistics() -> None:
    job = client.submit(mdp, "pg", gradient="sampled", seeds=5, stop={"interactions": 300}).wait()
    gaps = job.runs()["gap"]
    mean, std = gaps.mean(), gaps.std(ddof=1)
    for plot in (job.plot, client.comparison([job]).plot):
        for band, middle, edges in (
            ("std", mean, [mean - std, mean + std]),
            ("quartiles", np.median(gaps), np.quantile(gaps, [0.25, 0.75])),
        ):
            (axes,) = plot(band=band).axes  # type: ignore[arg-type]
            x, y = np.transpose(axes.lines[0].get_xydata())
            assert_close(y[-1], middle)
            assert_close(edges_of_band(axes, x[-1]), edges)
    with raises(ValueError, "^metric: must be one of value, gap"):
        job.plot("entropy")
    with raises(ValueError, "^band: "):
        job.plot(band="sd")  # type: ignore[arg-type]
    plt.close("all")


@quiet
def test_a_comparison_has_a_panel_for_each_problem_and_shows_a_gap_of_zero() -> None:
    sweep = client.sweep("panels", {"gamma": [0.5, 0.8]}, methods=["pg", "policy_iteration"], mdp=mdp).wait()
    figure = sweep.plot()
    assert [axes.get_title() for axes in figure.axes] == ["γ = 0.5", "γ = 0.8"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["Vanilla PG", "Policy iteration"]
    assert all(axes.get_ylim()[0] < 0 for axes in figure.axes)
    assert len(sweep.plot(where={"gamma": 0.5}).axes) == 1
    plt.close("all")


@quiet
def test_a_pickled_table_keeps_its_numbers_but_no_token() -> None:
    stored = pickle.dumps(tuned())
    assert TOKEN.encode() not in stored
    assert len(pickle.loads(stored).plot("iqm").axes[0].lines) == 2
    with raises(dynpg.Error, "no server to ask"):
        pickle.loads(stored).latex()
    plt.close("all")


def test_only_plotting_needs_matplotlib() -> None:
    code = """
import sys
sys.modules["matplotlib"] = None
import dynpg
try:
    dynpg.Client().jobs()[0].plot()
except ModuleNotFoundError as error:
    print(error)
"""
    assert "pip install matplotlib" in run_python(code)


@quiet
def test_many_jobs_are_found_compared_moved_cancelled_and_deleted() -> None:
    short = [client.submit(mdp, "pg", stop={"steps": steps}, tags=["many"]).wait() for steps in (1, 2)]
    endless = client.submit(mdp, "pg", gradient="sampled", stop={"interactions": 1e12}, tags=["many"])
    for where in ({"stop.steps": 2, "algorithm": "pg"}, "stop.steps>1"):
        assert [job.id for job in client.jobs(tag="many", where=where)] == [short[1].id]
    client.cancel(client.jobs(tag="many"))
    assert [job.refresh().state for job in (*short, endless)] == ["succeeded", "succeeded", "cancelled"]
    comparison = client.comparison(tag="many", where={"gradient": "exact"}, points=3)
    assert comparison["job"].tolist() == [job.id for job in short]
    assert r"\toprule" in comparison.latex()
    experiment = client.move(short, "gathered")
    assert experiment is not None
    client.move([endless], experiment)
    assert client.move(short[:1], None) is None
    assert [job.id for job in experiment.jobs()] == [short[1].id, endless.id]
    with raises(dynpg.ApiError, "1 of 4 jobs were refused: .*no job 99999"):
        client.delete([99999, *short, endless])
    assert client.jobs(tag="many") == []
    client.delete([])
