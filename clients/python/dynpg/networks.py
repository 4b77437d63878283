"""A trained network, in NumPy alone."""

import io
import json
import math
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from .encoding import Json
from .labels import Array, array_of, label_array, label_of
from .target import FilePath

Draw: TypeAlias = "bool | np.random.Generator"  # Quoted, since numpy.random is slow to import.


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def choose(probabilities: Array, draw: Draw) -> Array:
    """A column for each row: the likeliest, or else drawn, with `draw` if that is a generator."""
    if not draw:
        return np.asarray(probabilities.argmax(axis=-1))
    generator = draw if isinstance(draw, np.random.Generator) else np.random.default_rng()
    sums = probabilities.cumsum(axis=-1)
    return np.asarray((sums <= generator.random(sums[..., -1:].shape) * sums[..., -1:]).sum(axis=-1))


def read_observations(given: Any, size: int) -> Array:
    """One, or a matrix of them. Where an observation is one number, it needs no brackets."""
    observations = array_of(given).reshape(np.shape(given) or (1,))
    if observations.shape[-1] != size or observations.ndim > 2:
        # An environment's own observations may have several axes.
        axes = [axis for axis in (0, 1) if math.prod(observations.shape[axis:]) == size]
        observations = observations.reshape(*observations.shape[: axes[0]], size) if axes else observations
    if observations.ndim > 2 or observations.shape[-1] != size:
        raise ValueError(f"observation: must have the shape ({size},) or (N, {size}), not {np.shape(given)}")
    if not np.isfinite(observations).all():
        raise ValueError("observation: must hold finite numbers")
    return observations


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Each of the `layers` is `(weights[inputs, outputs], bias[outputs])`, and `activation` follows all but the last.

    It takes raw observations, and output j is the logit of `actions[j]`. If it is `one_hot`, since its MDP has no
    observations, it takes a state's position among the MDP's states.
    """

    layers: list[tuple[Array, Array]]
    activation: str
    actions: Array
    one_hot: bool = False

    def __repr__(self) -> str:
        sizes = [len(self.layers[0][0]), *(len(bias) for _, bias in self.layers)]
        return f"<Network: {'-'.join(map(str, sizes))}, {self.activation}>"

    @classmethod
    def from_dict(cls, document: Json) -> Self:
        layers = [(np.array(layer["weights"], float), np.array(layer["bias"], float)) for layer in document["layers"]]
        actions = label_array([label_of(label) for label in document["actions"]])
        return cls(layers, str(document["activation"]), actions, bool(document.get("one_hot")))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """From the JSON or the .npz that `dynpg export --part weights` writes. No server is needed."""
        content = Path(path).expanduser().read_bytes()
        try:
            if not zipfile.is_zipfile(io.BytesIO(content)):
                return cls.from_dict(json.loads(content))
            with np.load(io.BytesIO(content)) as file:
                count = sum(name.startswith("bias_") for name in file)
                layers = [{"weights": file[f"weights_{i}"], "bias": file[f"bias_{i}"]} for i in range(count)]
                return cls.from_dict(dict(file) | {"layers": layers})
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path}: does not hold a network's weights, as JSON or .npz") from error

    def save(self, path: FilePath) -> None:
        """As `dynpg export --part weights` does: an .npz if the name ends so, and else JSON."""
        path, document = Path(path).expanduser(), self.to_dict()
        if path.suffix == ".npz":
            layers = enumerate(document.pop("layers"))
            np.savez(path, **document, **{f"{part}_{i}": layer[part] for i, layer in layers for part in layer})
        else:
            path.write_text(json.dumps(document))

    def to_dict(self) -> Json:
        """As the server gives it, and as `init.weights` takes it."""
        layers = [{"weights": weights.tolist(), "bias": bias.tolist()} for weights, bias in self.layers]
        document = {"activation": self.activation, "actions": self.actions.tolist(), "layers": layers}
        return document | ({"one_hot": True} if self.one_hot else {})

    def logits(self, observation: Any) -> Array:
        """Of one observation, or a row for each of several."""
        (first, bias), *others = self.layers
        if self.one_hot:
            positions = np.asarray(observation)
            if positions.dtype.kind not in "iu" or ((positions < 0) | (positions >= len(first))).any():
                raise ValueError(f"observation: must be a state's position, from 0 to {len(first) - 1}")
            signal = first[positions] + bias
        else:
            signal = read_observations(observation, len(first)) @ first + bias
        for weights, bias in others:
            signal = (np.tanh(signal) if self.activation == "tanh" else np.maximum(signal, 0)) @ weights + bias
        return np.asarray(signal)

    def act(self, observation: Any, *, draw: Draw = False) -> Any:
        """As `Policy.act`, but among all actions: a network does not know which ones a state lacks."""
        columns = choose(softmax(self.logits(observation)), draw)
        return self.actions[columns] if columns.ndim else self.actions.item(columns)
