"""Where the token goes, and what becomes of odd answers."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import patch

import numpy as np

from dynpg import ApiError, Client, SettingsError, UnreachableError
from support import SERVER, TOKEN, client, raises


@contextmanager
def other_server(answer: str) -> Iterator[tuple[str, list[str]]]:
    """Gives its URL, and the Authorization header of each request that it gets."""
    seen: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            seen.append(self.headers["Authorization"])
            self.wfile.write(answer.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_a_redirect_is_not_followed() -> None:
    with other_server("") as (target, seen), other_server(f"HTTP/1.0 302 Found\r\nLocation: {target}\r\n\r\n") as first:
        with raises(ApiError, f"redirects to {target}"):
            Client(first[0], "secret")
        assert (first[1], seen) == (["Bearer secret"], [])


def test_another_server_does_not_get_the_admin_token() -> None:
    with other_server("") as (url, seen):
        with raises(SettingsError, f"no token for {url}"):
            Client(url)
        with patch.dict(os.environ, DYNPG_SERVER=url), raises(SettingsError, f"no token for {url}"):
            Client()
        assert not seen


def test_a_proxy_variable_does_not_get_the_admin_token() -> None:
    with other_server("") as (proxy, seen), patch.dict(os.environ, http_proxy=proxy, all_proxy=proxy, no_proxy=""):
        assert Client().info["role"] == Client(SERVER, TOKEN).info["role"] == "admin"
        assert not seen


def test_no_repr_shows_the_token() -> None:
    mdp = client.generate("chain")
    for shown in (client, mdp, client.submit(mdp, "dynpg").wait(), client._connection, client._connection._target):
        assert TOKEN not in f"{shown} {shown!r}"
    assert TOKEN not in repr(vars(client._connection))
    assert SERVER in repr(client)


def test_answers_that_are_not_the_servers_are_clear_errors() -> None:
    cases: list[tuple[str, type[Exception], str]] = [
        ("HTTP/1.0 502 Bad Gateway\r\n\r\n<html>", ApiError, r"Bad Gateway \(HTTP 502\)"),
        ("HTTP/1.0 200 OK\r\n\r\n<html>", UnreachableError, "not a JSON object"),
        ("HTTP/1.0 200 OK\r\nContent-Length: 9\r\n\r\n{", UnreachableError, "no answer from http://127"),
        ("", UnreachableError, "no answer from http://127"),
    ]
    for answer, kind, words in cases:
        with other_server(answer) as (url, _), raises(kind, words):
            Client(url, "secret")


def test_a_wrong_token_is_refused_at_once() -> None:
    with raises(ApiError, "HTTP 401"):
        Client(SERVER, "wrong")


def test_a_large_upload_that_is_cut_off_still_gets_its_reason() -> None:
    viewer = Client(SERVER, client.call("POST", "/tokens", {"user": "ada", "role": "viewer"})["token"])
    with raises(ApiError, "HTTP 403"):
        viewer.upload_mdptoolbox([np.eye(1500)], np.ones(1500), gamma=0.9)
