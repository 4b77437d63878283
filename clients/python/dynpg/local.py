"""The user's own daemon on this machine, found as src/cli/local.c finds it."""

import configparser
import os
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

FLOCK = struct.Struct("hhqqi0q")


def _user_folder(variable: str, fallback: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / fallback)


def config_folder() -> Path:
    return _user_folder("XDG_CONFIG_HOME", ".config") / "dynpg"


def url_of(folder: Path) -> str | None:
    """A daemon locks the note of its address while it runs. Afterwards anyone may have its port."""
    if sys.platform != "linux":
        return None
    import fcntl

    with suppress(OSError, ValueError), (folder / "address").open() as note:
        lock = fcntl.fcntl(note, fcntl.F_OFD_GETLK, FLOCK.pack(fcntl.F_RDLCK, 0, 0, 0, 0))
        url, host, *_ = note.read().split("\n")
        # A cluster's machines share their home folders.
        if FLOCK.unpack(lock)[0] != fcntl.F_UNLCK and host == socket.gethostname():
            return url
    return None


def _usual_folder() -> Path:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(OSError, ValueError, configparser.Error):
        # Indentation means nothing to the daemon, and would continue a value here.
        settings.read_file(map(str.strip, (config_folder() / "dynpg.conf").read_text().splitlines()))
    return Path(settings.get("serve", "data", fallback=_user_folder("XDG_STATE_HOME", ".local/state") / "dynpg"))


def served_folder() -> Path | None:
    """The usual data folder, or else that of the daemon that started last, if it is being served."""
    runtime = os.environ.get("XDG_RUNTIME_DIR") or _user_folder("XDG_CACHE_HOME", ".cache")
    return next(
        (folder.resolve() for folder in (_usual_folder(), Path(runtime, "dynpg-latest")) if url_of(folder)), None
    )
