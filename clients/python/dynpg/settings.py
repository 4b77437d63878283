"""Finds the server and the token."""

import configparser
import os
from dataclasses import dataclass, field
from pathlib import Path

from .errors import SettingsError


@dataclass(frozen=True)
class Settings:
    server: str
    token: str = field(repr=False)
    is_direct: bool


def _folder(variable: str, fallback: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / fallback) / "dynpg"


def find(server: str | None, token: str | None) -> Settings:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(_folder("XDG_CONFIG_HOME", ".config") / "dynpg.conf")
    local = "http://" + parser.get("serve", "listen", fallback="127.0.0.1:8642")
    server = server or os.environ.get("DYNPG_SERVER") or local
    token = token or os.environ.get("DYNPG_TOKEN")
    if not token and server == local:
        token = (_folder("XDG_STATE_HOME", ".local/state") / "admin.token").read_text().strip()
    if not token:
        raise SettingsError("no token")
    return Settings(server, token, True)
