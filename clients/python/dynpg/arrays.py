"""MDPtoolbox's and QuantEcon's arrays as members of an .npz. SciPy itself is not imported.

Dense arrays go as they are, and the server checks them. Sparse ones become columns of transitions, in which a wrong
shape or an empty row can no longer be seen, so those are checked here.
"""

from typing import Any

import numpy as np

from .errors import ModelError
from .labels import Array

Members = dict[str, Any]


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _holds_sparse(matrices: Any) -> bool:
    is_list = isinstance(matrices, list | tuple) or (isinstance(matrices, np.ndarray) and matrices.dtype == object)
    return _is_sparse(matrices) or (is_list and any(map(_is_sparse, matrices)))


def _dense(name: str, given: Any) -> Array:
    if isinstance(given, np.ndarray) and given.dtype == object:
        given = given.tolist()
    try:
        array = np.asarray(given.toarray() if _is_sparse(given) else given)
        return array.astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise ModelError(f"{name}: must be a rectangular array of real numbers") from error


def _matrix(name: str, given: Any) -> Any:
    """Dense, or compressed by rows with each cell once."""
    if not _is_sparse(given):
        return _dense(name, given)
    if given.ndim != 2 or given.dtype.kind not in "biuf":
        raise ModelError(f"{name}: a sparse matrix must have two dimensions and real numbers")
    matrix = given.tocsr().astype(np.float64, copy=True)
    matrix.sum_duplicates()
    return matrix


def _check_shape(name: str, array: Any, *shapes: tuple[int, ...]) -> None:
    if array.shape not in shapes:
        raise ModelError(f"{name}: must have the shape {' or '.join(map(str, shapes))}, not {array.shape}")


def _cells(matrix: Any, rows: Array, columns: Array) -> Array:
    return np.asarray(matrix[rows, columns]).ravel()


def _transitions(matrix: Any, states: Array, actions: Array) -> tuple[Array, Members]:
    """Of a matrix with a row for each pair of a state and an action: their rows, and all columns but the reward."""
    rows, nexts = matrix.nonzero()
    # The server would take such an action to be unavailable.
    for row in np.flatnonzero(np.bincount(rows, minlength=len(states)) == 0)[:1]:
        raise ModelError(f"state {states[row]}, action {actions[row]}: the probabilities sum to 0, not 1")
    columns = {"state": states[rows], "action": actions[rows], "next": nexts}
    return rows, columns | {"probability": _cells(matrix, rows, nexts)}


def _per_action(name: str, given: Any) -> list[Any]:
    if _is_sparse(given):
        raise ModelError(f"{name}: must be a list with a sparse matrix for each action, not one matrix")
    return [_matrix(f"{name}[{action}]", matrix) for action, matrix in enumerate(given)]


def _rewards_per_action(given: Any, states: int, actions: int) -> list[Any]:
    """Each is a vector by state, or a matrix by state and next state."""
    if _holds_sparse(given) and not _is_sparse(given):
        matrices = _per_action("R", given)
        if len(matrices) != actions:
            raise ModelError(f"R: must have a matrix for each of the {actions} actions, not {len(matrices)}")
        for action, matrix in enumerate(matrices):
            _check_shape(f"R[{action}]", matrix, (states, states))
        return matrices
    rewards = _dense("R", given)
    _check_shape("R", rewards, (states,), (states, actions), (actions, states, states))
    return [rewards] * actions if rewards.ndim == 1 else list(rewards.T if rewards.ndim == 2 else rewards)


def mdptoolbox(P: Any, R: Any) -> Members:
    if not _holds_sparse(P) and (_is_sparse(R) or not _holds_sparse(R)):
        return {"P": _dense("P", P), "R": _dense("R", R)}
    matrices, parts = _per_action("P", P), []
    states = matrices[0].shape[0] if matrices and matrices[0].ndim else 0
    for action, matrix in enumerate(matrices):
        _check_shape(f"P[{action}]", matrix, (states, states))
    for action, rewards in enumerate(_rewards_per_action(R, states, len(matrices))):
        rows, part = _transitions(matrices[action], np.arange(states), np.full(states, action))
        parts.append(part | {"reward": rewards[rows] if rewards.ndim == 1 else _cells(rewards, rows, part["next"])})
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} | {"states": states}


def _indices(name: str, given: Any, count: int) -> Array:
    indices = np.asarray(given)
    _check_shape(name, indices, (count,))
    if indices.dtype.kind not in "iu" or (indices < 0).any():
        raise ModelError(f"{name}: must hold integers from 0 on")
    return indices.astype(np.int64)


def quantecon(R: Any, Q: Any, s_indices: Any, a_indices: Any) -> Members:
    rewards, matrix = _dense("R", R), _matrix("Q", Q)
    indices = {"s_indices": s_indices, "a_indices": a_indices}
    if not _is_sparse(matrix):
        given = {name: _dense(name, array) for name, array in indices.items() if array is not None}
        return {"R": rewards, "Q": matrix} | given
    if s_indices is None or a_indices is None:
        raise ModelError("a sparse Q needs s_indices and a_indices")
    pair_count, state_count = matrix.shape
    _check_shape("R", rewards, (pair_count,))
    states, actions = (_indices(name, array, pair_count) for name, array in indices.items())
    order = np.lexsort((actions, states))
    for row in order[1:][(np.diff(states[order]) == 0) & (np.diff(actions[order]) == 0)][:1]:
        raise ModelError(f"state {states[row]}, action {actions[row]}: the pair is given twice")
    available = order[rewards[order] != -np.inf]
    # The server would take such a state to be terminal, and so worth 0.
    for state in np.setdiff1d(np.arange(state_count), states[available])[:1]:
        raise ModelError(f"state {state} has no action with a reward above -inf")
    rows, columns = _transitions(matrix[available], states[available], actions[available])
    return columns | {"reward": rewards[available][rows], "states": state_count}


def observed(observations: Any, names: Any) -> Members:
    """A vector by state is one number for each."""
    if observations is None:
        if names is not None:
            raise ModelError("observation_names: there are no observations to name")
        return {}
    matrix = _dense("observations", observations)
    members = {"observations": matrix[:, None] if matrix.ndim == 1 else matrix}
    return members | ({} if names is None else {"observation_names": np.array(names, str)})
