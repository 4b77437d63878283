#!/usr/bin/env python3
"""Measures the daemon as a service, on loopback: see docs/speed.md. Standard library only."""

import argparse
import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from server import Client, Json, Server

COMMITTAL = {"generator": "committal"}
SMALL = {"mdp": 1, "algorithm": "dynpg"}
REINFORCE = {"mdp": 1, "algorithm": "pg", "gradient": "sampled", "schedule": {"kind": "constant", "step_size": 0.001}}
ENDLESS = REINFORCE | {"seeds": 8, "stop": {"interactions": 1e15}}


async def seconds_of(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


def report(what: str, seconds: list[float]) -> None:
    print(f"{what}: median {1e3 * statistics.median(seconds):.1f} ms, worst {1e3 * max(seconds):.1f} ms")


async def fairness(server: Server, client: Client) -> None:
    large = await client.create("/mdps", {"generator": "garnet", "gamma": 0.99, "params": {"states": 300000}})
    kinds: dict[str, Json] = {
        "sampled": ENDLESS,
        "exact PG on 300,000 states": {"mdp": large, "algorithm": "pg", "stop": {"steps": 1e6}},
    }
    for kind, spec in kinds.items():
        small, halts = [], []
        for verb in ("pause", "cancel") * 2:
            jobs = [await client.create("/jobs", spec) for _ in range(2 * server.workers)]
            await asyncio.sleep(0.7)
            small += [await seconds_of(client.run(SMALL)) for _ in range(5)]
            halts += [await seconds_of(client.call("POST", f"/jobs/{job}/{verb}")) for job in jobs]
        report(f"a small job beside {kind} jobs", small)
        report(f"pausing or cancelling {kind} jobs", halts)


async def slicing(server: Server, client: Client) -> None:
    spec = REINFORCE | {"seeds": server.workers, "stop": {"interactions": 1e7}, "trace": {"every": 1e15}}

    async def in_turn() -> None:
        for _ in range(4):
            await client.run(spec)

    async def together() -> None:
        for job in [await client.create("/jobs", spec) for _ in range(4)]:
            await client.finish(job)

    times = [(await seconds_of(in_turn()), await seconds_of(together())) for _ in range(3)]
    spent = server.workers * sum(map(sum, times))
    runs = [run for job in range(1, 25) for run in (await client.get(f"/jobs/{job}/runs"))["runs"]]
    print(f"four jobs in turn {min(t[0] for t in times):.3f} s, sharing the workers {min(t[1] for t in times):.3f} s")
    print(f"the workers' time outside training: {100 * (1 - sum(run['seconds'] for run in runs) / spent):.1f}%")


async def load(server: Server, client: Client) -> None:
    done, endless = await client.run(SMALL), await client.create("/jobs", ENDLESS)
    streams = [await server.connect() for _ in range(100)]
    listeners = [asyncio.create_task(stream.listen(f"/jobs/{endless}/events")) for stream in streams]
    routes = [f"/jobs/{endless}", f"/jobs/{done}/trace", f"/jobs/{done}/policy", "/jobs", f"/jobs/{endless}/runs"]
    end, seconds = time.perf_counter() + 5, []

    async def read(reader: Client) -> None:
        while time.perf_counter() < end:
            seconds.append(await seconds_of(reader.call("GET", routes[len(seconds) % len(routes)])))

    await asyncio.gather(*[read(await server.connect()) for _ in range(64)])
    for listener in listeners:
        listener.cancel()
    p99 = statistics.quantiles(seconds, n=100)[98]
    print(f"busy workers, 64 clients, 100 streams: {len(seconds) / 5:.0f} reads a second, p99 {1e3 * p99:.1f} ms")


async def soak(server: Server, client: Client) -> None:
    clients = [await server.connect() for _ in range(16)]

    async def submit(submitter: Client) -> None:
        for _ in range(1250):
            await submitter.run(SMALL | {"trace": {"every": 1e9}})

    for part in range(1, 6):
        seconds = await seconds_of(asyncio.gather(*map(submit, clients)))
        log = (server.data / "dynpg.db-wal").stat().st_size
        descriptors = len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))
        print(f"{20000 * part} jobs: {20000 / seconds:.0f} a second, {server.megabytes():.1f} MB, ", end="")
        print(f"{descriptors} descriptors, log {log / 1e6:.1f} MB")
    client = clients[0]  # the first has been idle for too long
    filters = "", "state=succeeded&sort=gap", "algorithm=dynpg&owner=admin&sort=-gap", "mdp=1"
    for query in (*filters, "text=none", "text=dynpg", "where=update=natural"):
        report(f"listing {query}", [await seconds_of(client.call("GET", f"/jobs?limit=50&{query}")) for _ in range(9)])
    server.stop()
    began = time.perf_counter()
    server.start()
    print(f"start: {1e3 * (time.perf_counter() - began):.0f} ms, then {server.megabytes():.1f} MB")


async def reads(server: Server, client: Client) -> None:
    job, clients = await client.run(SMALL), [await server.connect() for _ in range(8)]
    seconds = await seconds_of(asyncio.gather(*[reader.flood(f"/jobs/{job}", 10000) for reader in clients]))
    print(f"GET /jobs/ID, pipelined on 8 connections: {80000 / seconds:.0f} a second")


async def traces(server: Server, client: Client) -> None:
    tiny = await client.create("/mdps", {"gamma": 0.9, "states": 1, "transitions": [[0, 0, 0, 1, 1], [0, 1, 0, 1, 0]]})
    spec = REINFORCE | {"mdp": tiny, "rollout": 1, "stop": {"steps": 1e6}, "trace": {"every": 1}, "seeds": 2}
    seconds = await seconds_of(client.run(spec))
    size = sum(file.stat().st_size for file in server.data.glob("dynpg.db"))
    print(f"points measured and stored: {2 / seconds:.2f} million a second, {size / 2e6:.0f} bytes each")
    report("a million points thinned to 2000", [await seconds_of(client.call("GET", "/jobs/1/trace?points=2000")) for _ in range(5)])
    await client.run(REINFORCE | {"rollout": 3, "seeds": 2000, "stop": {"interactions": 3000}, "trace": {"every": 10}})
    report("the summary of 2000 seeds by 300 points", [await seconds_of(client.call("GET", "/jobs/2/summary")) for _ in range(5)])


async def scaling(server: Server, client: Client) -> None:
    await client.create("/mdps", {"generator": "garnet", "gamma": 0.95, "params": {"states": 100000}})
    ends = {"trace": {"every": 1e15}}
    exact = {"mdp": 2, "algorithm": "dynpg", "schedule": {"kind": "constant", "step_size": 1e5, "steps": 300}}
    specs = {
        "many seeds": REINFORCE | ends | {"seeds": 64, "stop": {"interactions": 5e5}},
        "one exact run of 100,000 states": exact | ends | {"stop": {"epochs": 20}},
        "the same with default settings": SMALL | {"mdp": 2},
    }
    seconds: dict[tuple[str, int], list[float]] = {}
    for server.workers in (1, 2) * 3:
        server.stop()
        server.start()
        client = await server.connect()
        await client.call("GET", "/mdps/2/solution?limit=1")
        for name, spec in specs.items():
            seconds.setdefault((name, server.workers), []).append(await seconds_of(client.run(spec)))
    for name in specs:
        one, two = (statistics.median(seconds[name, workers]) for workers in (1, 2))
        print(f"two workers against one, {name}: {one:.2f} s and {two:.2f} s, {one / two:.2f}x")


async def large(server: Server, client: Client) -> None:
    params = {"states": 1000000, "actions": 4, "branches": 5}
    mdp = await client.create("/mdps", {"generator": "garnet", "gamma": 0.95, "params": params})
    seconds = await seconds_of(client.run(SMALL | {"mdp": mdp}))
    print(f"exact DynPG on a million states: {seconds:.1f} s, at most {server.megabytes('VmHWM'):.0f} MB")


CASES: list[Callable[[Server, Client], Awaitable[None]]] = [fairness, slicing, load, soak, reads, traces, scaling, large]


async def measure(case: Callable[[Server, Client], Awaitable[None]]) -> None:
    with Server() as server:
        client = await server.connect()
        await client.create("/mdps", COMMITTAL)
        await case(server, client)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="any of " + ", ".join(case.__name__ for case in CASES))
    names = parser.parse_args().names
    if unknown := set(names) - {case.__name__ for case in CASES}:
        parser.error(f"no such case: {', '.join(unknown)}")
    for chosen in CASES:
        if not names or chosen.__name__ in names:
            asyncio.run(measure(chosen))
