"""Where urllib's habits do not suit."""

import ssl
from contextlib import suppress
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any
from urllib import request


class _Http(HTTPConnection):
    """The server hangs up on a large upload that it refuses. Its answer can still be read, and says why."""

    def request(self, *arguments: Any, **keywords: Any) -> None:
        self.connect()
        with suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
            super().request(*arguments, **keywords)


class _Https(_Http, HTTPSConnection):
    pass


class _Handler(request.HTTPHandler, request.HTTPSHandler):
    def http_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_Http, req)

    def https_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_Https, req)


class _NoRedirects(request.HTTPRedirectHandler):
    """urllib would take the token along, and turn a POST into a GET."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def make_opener(is_direct: bool) -> request.OpenerDirector:
    return request.build_opener(_Handler, _NoRedirects, request.ProxyHandler({} if is_direct else None))
