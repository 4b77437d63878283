"""What can go wrong."""


class Error(Exception):
    """The base of this package's exceptions."""


class SettingsError(Error):
    """The server or the token is missing or malformed."""


class UnreachableError(Error, ConnectionError):
    """No whole answer came. Jobs on the server are not affected."""


class ApiError(Error):
    """The server refused a request. `detail` is its reason, and `status` the HTTP status."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})"


class ModelError(Error, ValueError):
    """An environment or arrays cannot be sent as the model that they stand for."""


class JobError(Error):
    """A job that was waited for failed or was cancelled. Its results so far can be read."""
