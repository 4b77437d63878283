"""Where urllib's habits do not suit."""

import ssl
from contextlib import suppress
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any
from urllib import request

from .errors import SettingsError
from .target import Target


class _Http(HTTPConnection):
    """The server hangs up on a large upload that it refuses. Its answer can still be read, and says why."""

    def request(self, *arguments: Any, **keywords: Any) -> None:
        self.connect()
        with suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
            super().request(*arguments, **keywords)


class _Https(_Http, HTTPSConnection):
    pass


class _Handler(request.HTTPHandler, request.HTTPSHandler):
    def __init__(self, tls: ssl.SSLContext) -> None:
        request.HTTPSHandler.__init__(self, context=tls)
        self._tls = tls

    def http_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_Http, req)

    def https_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_Https, req, context=self._tls)


class _NoRedirects(request.HTTPRedirectHandler):
    """urllib would take the token along, and turn a POST into a GET."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def make_opener(target: Target) -> request.OpenerDirector:
    try:
        tls = ssl.create_default_context(cafile=target.ca_file)
    except OSError as error:
        raise SettingsError(f"the CA file {target.ca_file} cannot be used: {error}") from None
    proxies = request.ProxyHandler({} if target.is_on_this_machine else None)
    return request.build_opener(_Handler(tls), _NoRedirects, proxies)
