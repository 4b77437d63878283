"""Finding the server and the token."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from dynpg import Client, SettingsError, UnreachableError, target
from support import PROGRAM, SERVER, client, daemon, raises

MEMBER = client.call("POST", "/tokens", {"user": "grace", "role": "member"})["token"]


@contextmanager
def new_home() -> Iterator[Path]:
    with TemporaryDirectory() as home, patch.dict(os.environ, HOME=home):
        Path(home, ".config/dynpg").mkdir(parents=True)
        Path(home, ".cache").mkdir()
        yield Path(home)


def test_the_local_daemon_needs_no_token_under_any_of_its_names() -> None:
    for server in (None, SERVER + "/", SERVER.removeprefix("http://"), SERVER.replace("127.0.0.1", "localhost")):
        assert repr(Client(server)) == f"<dynpg.Client: admin at {SERVER}>"


def test_arguments_come_before_the_environment_and_that_before_the_login() -> None:
    tokens = {user: client.call("POST", "/tokens", {"user": user, "role": "viewer"})["token"] for user in ("a", "e")}
    with new_home():
        with patch.dict(os.environ, DYNPG_SERVER=SERVER, DYNPG_TOKEN=MEMBER):
            assert Client().info["user"] == "grace"
            subprocess.run([PROGRAM, "login"], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        assert Client().info["user"] == "grace"
        with patch.dict(os.environ, DYNPG_TOKEN=tokens["e"]):
            assert Client().info["user"] == "e"
            assert Client(token=tokens["a"]).info["user"] == "a"
        assert target.choose(SERVER + "/other", None, None, None).token is None


def test_a_daemon_is_followed_to_its_next_port_and_not_trusted_once_it_has_gone() -> None:
    with new_home() as home:
        with daemon("--data", home / "elsewhere"):
            latest = Client()
            mdp = latest.generate("chain")
        with raises(UnreachableError, "no daemon serves"):
            latest.mdp(mdp.id)
        with raises(SettingsError, "no daemon of yours"):
            Client()
        (home / ".config/dynpg/dynpg.conf").write_text(f"[serve]\nqueue = 9\n  data = {home}/elsewhere\n")
        with daemon():
            (home / ".cache/dynpg-latest").unlink()
            for found in (latest, Client(), Client(data=home / "elsewhere")):
                assert found.mdp(mdp.id).info == mdp.info
            note = home / "elsewhere/address"
            note.write_text(note.read_text().split()[0] + "\nanother-machine\n")
            with raises(SettingsError, "no daemon of yours"):
                Client()


def test_https_needs_a_certificate_that_can_be_checked() -> None:
    with new_home() as home:
        certificate, key = home / "certificate.pem", home / "key.pem"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=dynpg -addext"
        subprocess.run(
            [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True
        )
        with daemon("--tls-certificate", certificate, "--tls-key", key):
            assert Client(ca_file=certificate).generate("chain").url.startswith("https://")
            with raises(UnreachableError, "certificate verify failed"):
                Client()
            with raises(SettingsError, "CA file .*key.pem"):
                Client(ca_file=key)


def test_faulty_settings_are_named_and_not_repeated() -> None:
    address = SERVER.removeprefix("http://")
    for server in (f"ftp://{address}", f"http://me:secret@{address}", f"{SERVER}?secret", f"{SERVER}secret", "http://"):
        with raises(SettingsError, "^the server must be a URL .* query$"):
            Client(server, MEMBER)
    with raises(SettingsError, "^the token is empty, or has characters that no token has$"):
        Client(SERVER, "two\nlines")
    with raises(SettingsError, "either server or data"):
        Client(SERVER, data=".")
    with new_home() as home:
        (home / ".config/dynpg/login.json").write_text("{")
        with raises(SettingsError, "login.json cannot be read"):
            Client()
        assert Client(SERVER, MEMBER).info["user"] == "grace"
