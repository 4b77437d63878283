"""Chooses the server and the token, by the rules of src/cli/target.c."""

import ipaddress
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from . import local
from .encoding import Json
from .errors import SettingsError, UnreachableError

FilePath = str | os.PathLike[str]
USUAL_SERVER = "http://127.0.0.1:8642"


@dataclass
class Target:
    """With a `folder`, the server is whichever daemon serves it, and the token is by default its admin's."""

    url: str
    token: str | None = field(repr=False)
    ca_file: FilePath | None
    folder: Path | None

    @property
    def is_on_this_machine(self) -> bool:
        return self.folder is not None or _is_loopback(urlsplit(self.url).hostname or "")

    def refresh(self) -> str:
        """Updates the URL, and returns the token for it. A daemon may have gone, or be back on another port."""
        token = self.token
        if self.folder:
            if not (url := local.url_of(self.folder)):
                raise UnreachableError(f"no daemon serves {self.folder} on this machine")
            self.url, token = url, token or _read(self.folder / "admin.token")
        if not token:
            raise SettingsError(f'there is no token for {self.url}; pass one, set DYNPG_TOKEN or use "dynpg login"')
        # http.client's own complaint would quote the token.
        if not re.fullmatch(r"[\w.~+/=-]+", token.strip(), re.ASCII):
            raise SettingsError("the token is empty, or has characters that no token has")
        return token.strip()


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _normal_url(text: str) -> str:
    """The message does not repeat the text, which may hold a secret."""
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        scheme = parts.scheme or ("http" if _is_loopback(parts.hostname or "") else "https")
        is_plain = re.fullmatch("[!-~]+", text) and "@" not in parts.netloc and not parts.query
        if is_plain and scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{scheme}://{parts.netloc}{parts.path}".rstrip("/")
    except ValueError:
        pass
    raise SettingsError("the server must be a URL such as https://HOST:PORT/PREFIX, without a user or a query")


def _login(is_needed: bool) -> Json:
    path = local.config_folder() / "login.json"
    try:
        login = dict(json.loads(path.read_bytes()))
        if "server" in login and all(isinstance(value, str) for value in login.values()):
            return login
    except (OSError, ValueError, TypeError):
        pass
    if is_needed and path.exists():
        raise SettingsError(f'{path} cannot be read; "dynpg login" writes it again')
    return {}


def choose(server: str | None, token: str | None, ca_file: FilePath | None, data: FilePath | None) -> Target:
    token, ca_file = token or os.environ.get("DYNPG_TOKEN"), ca_file or os.environ.get("DYNPG_CA_FILE")
    if data and server:
        raise SettingsError("give either server or data")
    if data:
        return Target("", token, ca_file, Path(data).expanduser().resolve())
    server = server or os.environ.get("DYNPG_SERVER")
    login = _login(is_needed=not (server and token))
    url: str = _normal_url(server) if server else login.get("server", "")
    if url == login.get("server"):
        token, ca_file = token or login.get("token"), ca_file or login.get("ca_file")
    folder = None if url and token else local.served_folder()
    if folder and url and url.replace("://localhost:", "://127.0.0.1:", 1) != local.url_of(folder):
        folder = None
    if not (url or token or folder):
        raise SettingsError(
            'no daemon of yours runs on this machine; start one with "dynpg serve", or name a server: '
            'pass it, set DYNPG_SERVER or use "dynpg login"'
        )
    return Target(url or USUAL_SERVER, token, ca_file, folder)
