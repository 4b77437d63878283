"""The server's warnings about jobs, as Python's."""

import inspect
import re
import warnings
from collections.abc import Iterable, Sequence

from .encoding import Json
from .errors import JobWarning

MOST_NAMED = 8


def warn(message: str, category: type[Warning] = JobWarning) -> None:
    """Points at the caller's line, however deep in this package it is called."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _name_jobs(ids: Sequence[int]) -> str:
    rest = f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else ""
    return f"{'jobs' if len(ids) > 1 else 'job'} {', '.join(map(str, ids[:MOST_NAMED]))}{rest}"


def _wording(sentence: str) -> str:
    return re.sub(r"[\d.+-]", "", sentence)


class Notices:
    """Gives a warning once for all jobs that have it, and never again for those."""

    def __init__(self) -> None:
        self._said: set[tuple[int, str]] = set()

    def has_news(self, record: Json) -> bool:
        return any((record["id"], sentence) not in self._said for sentence in record.get("warnings", ()))

    def warn_of(self, jobs: Iterable[Json], *, is_early: bool = False) -> None:
        """Jobs are their documents or a comparison's rows.

        Early in a sweep, what only its ended jobs have is held back, since the others may come to share it.
        """
        groups: dict[str, dict[str, list[int]]] = {}  # by wording, then by sentence
        due = set()
        for job in jobs:
            id = job["job"] if "job" in job else job["id"]
            for sentence in job["warnings"]:
                if (id, sentence) not in self._said:
                    groups.setdefault(_wording(sentence), {}).setdefault(sentence, []).append(id)
                    if not (is_early and job["ended"]):
                        due.add(_wording(sentence))
        for group in (group for wording, group in groups.items() if wording in due):
            self._said.update((id, sentence) for sentence, ids in group.items() for id in ids)
            (sentence, same), *others = group.items()
            alike = sorted(id for _, ids in others for id in ids)
            likewise = f" Likewise {_name_jobs(alike)}, with other numbers." if alike else ""
            warn(f"{_name_jobs(same)}: {sentence}{likewise}")
