"""What both ways of tabulating share."""

from dataclasses import dataclass, field
from typing import Any

from ..arrays import Members
from ..errors import ModelError

START_DRAWS = 2000
LONGEST_EPISODE = 1000


@dataclass
class Estimate:
    """The `members` of its .npz, `notes` on how it was made, and `doubts` that the user must hear of."""

    members: Members
    notes: str
    doubts: list[str] = field(default_factory=list)


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """A count may be written as 1e6."""
    try:
        if value >= least and value == int(value):
            return int(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ModelError(f"{name}: must be a whole number from {least} on, not {value}")


def count_of(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
