"""A stored MDP."""

import io
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import observed
from .labels import Array, array_of
from .layout import Layout
from .model import Model
from .policies import Evaluation, Origin, Solution, read_evaluation, read_solution, write_policy
from .records import Record


def _frozen(array: Array) -> Array:
    """It is kept for later calls, so the caller must not change it."""
    array.flags.writeable = False
    return array


class Mdp(Record):
    """Its matrices have a row for each of its `states`, and a column for each of its `actions`."""

    collection = "/mdps"

    def __repr__(self) -> str:
        facts = "{name!r}, {state_count} states, {action_count} actions, gamma {gamma}".format_map(self.info)
        return " ".join([f"<{self}: {facts}>", *self.info["remarks"]])

    @property
    def gamma(self) -> float:
        return float(self.info["gamma"])

    @property
    def states(self) -> Array:
        return _frozen(self._model.states)

    @property
    def actions(self) -> Array:
        return _frozen(self._model.actions)

    @property
    def initial(self) -> Array:
        """The probability that an episode starts in each state."""
        return _frozen(self._model.initial)

    @cached_property
    def observations(self) -> Array | None:
        """A row for each state, or None if it has none."""
        if not self.info.get("observation_size"):
            return None
        return _frozen(np.array(self._get("/observations")["observations"], float))

    def with_observations(self, observations: Any, names: list[str] | None = None) -> "Mdp":
        """Stores a copy with these observations, a row for each state."""
        with np.load(io.BytesIO(self._definition())) as file:
            members = {name: file[name] for name in file if name != "observation_names"}
        body, grid = io.BytesIO(), self.info["grid"]
        np.savez(body, **members | observed(observations, names))
        sides = grid and [grid["rows"], grid["columns"]]
        return Mdp(self._connection, self._connection.call("POST", self.collection, body.getvalue(), grid=sides))

    def arrays(self, *, sparse: bool = False) -> tuple[Any, Array]:
        """P[action][state][next] and the mean rewards R[state][action], so that Q is `R + gamma * (P @ V).T`.

        With `sparse`, P is a list of SciPy's matrices. A row of P lacks the probability that the episode ends.
        An action that a state lacks has the reward -inf. A terminal state's rows are 0.
        """
        model = self._model
        return model.sparse_transitions() if sparse else model.dense_transitions(), model.rewards()

    def gymnasium(self, *, max_episode_steps: int | None = None, observations: bool = True) -> Any:
        """A Gymnasium environment that draws from the model. Action i is `actions[i]`.

        It shows the MDP's `observations`. Without them it shows a number: the state's label if all are integers from
        0 on, and else its position. An action that `info["action_mask"]` rules out is replaced by a random one.
        """
        from . import simulator

        shown = self.observations if observations else None
        return simulator.make(f"dynpg/Mdp{self.id}", self._model, shown, max_episode_steps)

    def solution(self, *, gamma: float | None = None, horizon: int | None = None) -> Solution:
        answer = self._get("/solution", gamma=gamma, horizon=horizon)
        return read_solution(answer, self._origin(answer["gamma"], horizon))

    def evaluate(self, policy: Any, *, gamma: float | None = None, horizon: int | None = None) -> Evaluation:
        """Scores a `Policy`, a `Solution`, an action by state, probabilities laid out as a `Policy` has them, or a
        function from all observations to such probabilities.

        A matrix for each step is a sequence, whose length is the horizon. Any other policy is played at every step.
        """
        body = write_policy(self._apply(policy) if callable(policy) else policy, lambda: self._layout)
        if horizon is None and "sequence" in body:
            horizon = len(body["sequence"])
        return read_evaluation(self._post("/evaluate", body, gamma=gamma, horizon=horizon))

    def _apply(self, function: Callable[[Array], Any]) -> Array:
        """Its probabilities, as they would play in `gymnasium()`."""
        return self._layout.share_out(array_of(function(self._inputs.copy())))

    def _origin(self, gamma: float, horizon: int | None) -> Origin:
        return Origin(gamma, horizon, self.observations, self.evaluate)

    def _definition(self) -> bytes:
        return self._connection.fetch("GET", f"{self._route}/definition", format="npz")

    @cached_property
    def _model(self) -> Model:
        return Model(self._definition())

    @cached_property
    def _inputs(self) -> Array:
        return self._model.state_numbers() if self.observations is None else self.observations

    @cached_property
    def _layout(self) -> Layout:
        """An evaluation lists each state's actions, and that of one step costs less than fetching the model."""
        greedy = self._get("/solution", horizon=1)["greedy"]
        return Layout(self._post("/evaluate", {"greedy": greedy}, horizon=1)["actions"])
