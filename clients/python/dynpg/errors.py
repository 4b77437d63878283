"""What can go wrong."""

from typing import Any


class Error(Exception):
    """The base of this package's exceptions."""


class SettingsError(Error):
    """The server or the token is missing or malformed."""


class UnreachableError(Error, ConnectionError):
    """No whole answer came. Jobs on the server are not affected."""


class ApiError(Error):
    """The server refused a request.

    `detail` is its reason, `status` the HTTP status, and `field` the spec's field or the parameter at fault, if any.
    `problem` is its whole answer, which for a file with unknown names has what was `found` and is `missing`.
    """

    def __init__(
        self, status: int, detail: str, field: str | None = None, problem: dict[str, Any] | None = None
    ) -> None:
        super().__init__(status, detail, field)
        self.status, self.detail, self.field, self.problem = status, detail, field, problem or {}

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})"


class ModelError(Error, ValueError):
    """An environment or arrays cannot be sent as the model that they stand for."""


class JobError(Error):
    """A job that was waited for failed or was cancelled. Its results so far can be read."""


class JobWarning(UserWarning):
    """A job may not do what was meant, has learnt little, or is paused."""
