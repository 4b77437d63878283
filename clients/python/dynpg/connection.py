"""Requests to one server."""

import json
import os
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any, BinaryIO
from urllib import request
from urllib.error import HTTPError, URLError

from .encoding import Json, to_json, to_query
from .errors import ApiError, UnreachableError
from .target import Target
from .transport import make_opener

Body = Mapping[str, Any] | BinaryIO | None
PAGE_LIMIT = 100_000


def _describe(data: bytes | BinaryIO | None) -> dict[str, str]:
    if data is None or isinstance(data, bytes):
        return {"Content-Type": "application/json"} if data else {}
    # Told the size, the server can refuse with a reason before it has read the file. A pipe has none.
    size = os.fstat(data.fileno()).st_size
    return {"Content-Type": "application/octet-stream"} | ({"Content-Length": str(size)} if size else {})


def _refusal(error: HTTPError) -> ApiError:
    if location := error.headers.get("Location"):
        return ApiError(error.code, f"the server redirects to {location}, and redirects are not followed")
    try:
        problem = json.load(error)
        # The server's hints are for curl. Here a query parameter is a keyword.
        return ApiError(error.code, str(problem["detail"]).replace("with ?", "with "), problem.get("field"))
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
        data = to_json(body) if isinstance(body, Mapping) else body
        headers = {"Authorization": f"Bearer {self._target.refresh()}"} | _describe(data)
        url = f"{self.server}/api/v1{route}?{to_query(query)}".rstrip("?")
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
