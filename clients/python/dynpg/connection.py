"""Requests to one server."""

import json
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from http.client import HTTPException
from typing import Any, BinaryIO, TypeVar, cast
from urllib import request
from urllib.error import HTTPError, URLError

from .encoding import Json, to_json, to_query
from .errors import ApiError, UnreachableError
from .target import Target
from .transport import make_opener

Body = Mapping[str, Any] | Sequence[Any] | bytes | BinaryIO | None
Result = TypeVar("Result")
PAGE_LIMIT = 100_000
OUTAGE_SECONDS, LONGEST_PAUSE_SECONDS = 600, 2
# A daemon that is busy or shutting down, or a proxy that cannot reach it.
PASSING_STATUSES = {429, 502, 503, 504}


def persist(attempt: Callable[[], Result], deadline: float = math.inf) -> Result:
    """Tries again while the server is away, for ten minutes or until time.monotonic() reaches the deadline."""
    pause = 0.05
    while True:
        try:
            return attempt()
        except (UnreachableError, ApiError) as error:
            deadline = min(deadline, time.monotonic() + OUTAGE_SECONDS)
            left = deadline - time.monotonic()
            if left <= 0 or (isinstance(error, ApiError) and error.status not in PASSING_STATUSES):
                raise
        time.sleep(min(pause, left))
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def _encode(body: Body) -> bytes | BinaryIO | None:
    is_raw = body is None or isinstance(body, bytes) or hasattr(body, "read")
    return cast(bytes | BinaryIO | None, body) if is_raw else to_json(body)


def _describe(body: Body, data: bytes | BinaryIO | None) -> dict[str, str]:
    if data is None:
        return {}
    if isinstance(data, bytes):
        return {"Content-Type": "application/octet-stream" if data is body else "application/json"}
    # Told the size, the server can refuse with a reason before it has read the file. A pipe has none.
    size = os.fstat(data.fileno()).st_size
    return {"Content-Type": "application/octet-stream"} | ({"Content-Length": str(size)} if size else {})


def _refusal(error: HTTPError) -> ApiError:
    if location := error.headers.get("Location"):
        return ApiError(error.code, f"the server redirects to {location}, and redirects are not followed")
    try:
        problem = json.load(error)
        # The server's hints are for curl. Here a query parameter is a keyword.
        detail = str(problem["detail"]).replace("with ?", "with ")
        return ApiError(error.code, detail, problem.get("field"), problem)
    except (ValueError, LookupError, TypeError, OSError, HTTPException):
        return ApiError(error.code, error.reason)  # A proxy's page, say.


class Connection:
    def __init__(self, target: Target, timeout: float | None) -> None:
        self._target, self._timeout = target, timeout
        self._opener = make_opener(target)

    @property
    def server(self) -> str:
        return self._target.url

    def fetch(self, method: str, route: str, body: Body = None, /, **query: Any) -> bytes:
        data = _encode(body)
        headers = {"Authorization": f"Bearer {self._target.refresh()}"} | _describe(body, data)
        url = f"{self.server}/api/v1{route}{'&' if '?' in route else '?'}{to_query(query)}".rstrip("?&")
        try:
            with self._opener.open(request.Request(url, data, headers, method=method), timeout=self._timeout) as answer:
                return bytes(answer.read())
        except HTTPError as error:
            with error:
                raise _refusal(error) from None
        except (OSError, HTTPException) as error:
            reason = error.reason if isinstance(error, URLError) else error
            raise UnreachableError(f"no answer from {self.server}: {reason}") from None

    def call(self, method: str, route: str, body: Body = None, /, **query: Any) -> Json:
        answer = self.fetch(method, route, body, **query)
        try:
            return dict(json.loads(answer or b"{}"))
        except (ValueError, TypeError):
            raise UnreachableError(f"the answer of {self.server} to {route} is not a JSON object") from None

    def whole_list(self, route: str, /, **query: Any) -> list[Json]:
        """All pages of a list, whose items are under the last word of its route."""
        items: list[Json] = []
        while True:
            page = self.call("GET", route, limit=PAGE_LIMIT, offset=len(items), **query)
            items += page[route.rpartition("/")[2]]
            if page["offset"] + page["limit"] >= page["total"]:
                return items
