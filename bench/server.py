"""A scratch daemon, and an HTTP client that is light enough to share its cores."""

import asyncio
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PROGRAM = os.environ.get("DYNPG", Path(__file__).resolve().parent.parent / "build/dynpg")


class Client:
    def __init__(self, token: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.token, self.reader, self.writer = token, reader, writer

    def request(self, method: str, route: str, body: bytes = b"") -> bytes:
        head = f"{method} /api/v1{route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}\r\n"
        return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body

    async def answer(self) -> bytes:
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"Content-Length: (\d+)", head)
        body = await self.reader.readexactly(int(length[1])) if length else b""
        if not head.startswith(b"HTTP/1.1 2"):
            raise RuntimeError(head + body)
        return body

    async def call(self, method: str, route: str, body: bytes = b"") -> bytes:
        self.writer.write(self.request(method, route, body))
        return await self.answer()

    async def flood(self, route: str, count: int, at_once: int = 20) -> None:
        for _ in range(count // at_once):
            self.writer.write(self.request("GET", route) * at_once)
            for _ in range(at_once):
                await self.answer()

    async def listen(self, route: str) -> None:
        self.writer.write(self.request("GET", route))
        while await self.reader.read(1 << 16):
            pass

    async def get(self, route: str) -> Any:
        return json.loads(await self.call("GET", route))

    async def create(self, route: str, body: Json | bytes) -> int:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return int(json.loads(await self.call("POST", route, data))["id"])

    async def finish(self, job: int) -> int:
        found = await self.get(f"/jobs/{job}?wait=600")
        if found["state"] != "succeeded":
            raise RuntimeError(f"job {job} is {found['state']}: {found['error']}")
        return job

    async def run(self, spec: Json) -> int:
        return await self.finish(await self.create("/jobs", spec))


class Server:
    def __init__(self, workers: int = len(os.sched_getaffinity(0))) -> None:
        self.workers, self.folder = workers, tempfile.TemporaryDirectory(prefix="dynpg-bench-")
        self.data = Path(self.folder.name) / "data"

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.folder.cleanup()

    def start(self) -> None:
        log = self.data.with_name("log")
        options = ["--data", str(self.data), "--listen", "127.0.0.1:0", "--workers", str(self.workers)]
        apart = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"), self.folder.name)
        with log.open("w") as sink:
            self.process = subprocess.Popen([PROGRAM, "serve", *options], stdout=sink, stderr=sink, env=os.environ | apart)
        while not (found := re.search(r"127.0.0.1:(\d+)/", log.read_text())):
            if self.process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.001)
        self.port = int(found[1])

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    async def connect(self) -> Client:
        token = (self.data / "admin.token").read_text().strip()
        return Client(token, *await asyncio.open_connection("127.0.0.1", self.port))

    def megabytes(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6
