"""A progress bar on one line, which terminals and Jupyter both redraw after a carriage return."""

import shutil
import sys
from datetime import timedelta

from .encoding import Json

BAR_WIDTH = 20


def _describe(record: Json) -> str:
    progress = record["progress"]
    unit, done = ("seeds", "finished_seeds") if "seeds" in progress else ("jobs", "ended_jobs")
    bar = "#" * int(progress["fraction"] * BAR_WIDTH)
    seconds = progress.get("seconds_left") if record["state"] == "running" else None
    status = record["state"] if seconds is None else f"{timedelta(seconds=round(min(seconds, 1e12)))} left"
    percent = int(progress["fraction"] * 100)
    return f"[{bar:-<{BAR_WIDTH}}] {percent:3}% {progress[done]}/{progress[unit]} {unit}, {status}"


class ProgressBar:
    def __init__(self, title: str, is_wanted: bool | None) -> None:
        # Jupyter shows standard error as a warning.
        in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._title, self._width = title, 0
        self.is_shown = (in_notebook or self._stream.isatty()) if is_wanted is None else is_wanted

    def draw(self, record: Json, waiting_for: str = "") -> None:
        """What queued work waits for takes the place of its bar."""
        if self.is_shown:
            status = f"is queued. {waiting_for}" if waiting_for else _describe(record)
            # A line that wraps cannot be redrawn.
            line = f"{self._title} {status}"[: shutil.get_terminal_size().columns - 1]
            print("\r" + line.ljust(self._width), end="", file=self._stream, flush=True)
            self._width = len(line)

    def close(self) -> None:
        """Ends the line. Another `draw` starts a new one."""
        if self._width:
            print(file=self._stream, flush=True)
        self._width = 0
