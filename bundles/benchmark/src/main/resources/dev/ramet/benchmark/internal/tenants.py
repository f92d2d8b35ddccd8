"""tenants.py RAMET HYPERVISOR CLIENTS SANDBOXES KILLS: clients with a token each make, use and remove sandboxes while the daemon is killed.

Prints as JSON how often one saw what it should not, and how much was left. The home must have nothing else in it.
"""
import http.client
import json
import os
import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

PROGRAM, HYPERVISOR = sys.argv[1:3]
CLIENTS, SANDBOXES, KILLS = map(int, sys.argv[3:])
PATIENCE_SECONDS = 300
made: list[str] = []
wrong: list[str] = []
newest: dict[int, str] = {}


def ramet(*arguments: str) -> str:
    return subprocess.run([PROGRAM, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def call(token: str, method: str, path: str, body: object = None) -> tuple[int, Any]:
    """Sends it again, with the same key, for as long as the daemon is away."""
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": str(uuid.uuid4())}
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with closing(http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)) as connection:
                connection.request(method, "/v1" + path, None if body is None else json.dumps(body), headers)
                reply = connection.getresponse()
                return reply.status, json.loads(reply.read() or "null")
        except (OSError, http.client.HTTPException):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.3)


def expect(statuses: set[int], reply: tuple[int, Any]) -> Any:
    if reply[0] not in statuses:
        raise RuntimeError(f"expected one of {statuses}, but got {reply}")
    return reply[1]


def client(number: int, token: str) -> None:
    for _ in range(SANDBOXES // CLIENTS):
        name = newest[number] = expect({201}, call(token, "POST", "/vms", {"snapshot": "template"}))["name"]
        marks = expect({200}, call(token, "POST", f"/vms/{name}/exec", {"command": ["sh", "-c", f"echo {name} >> /marks; sort -u /marks"]}))
        listed = [vm["name"] for vm in expect({200}, call(token, "GET", "/vms"))["items"]]
        neighbour, _ = call(token, "GET", "/vms/" + newest.get((number + 1) % CLIENTS, "none"))
        if (marks["stdout"], listed, neighbour) != (name + "\n", [name], 404):
            wrong.append(f"{name} read {marks}, listed {listed}, and got {neighbour} for its neighbour's")
        # The first try may have removed it.
        expect({204, 404}, call(token, "DELETE", f"/vms/{name}?force=true"))
        made.append(name)


def leftovers() -> list[str]:
    ramet("pool", "prune")
    folder = Path(os.environ["RAMET_HOME"], "vms")
    found = ramet("ls", "-a", "-q").split() + [str(path) for path in folder.iterdir()]
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found += [str(process)] if folder in (process / "cwd").readlink().parents else []
    return found


ramet("run", "-d", "--no-cache", "--name", "template", "--hypervisor", HYPERVISOR, "--cpus", "1", "-m", "256m", "--egress", "public",
      "builtin/busybox", "sleep", "86400")
ramet("snapshot", "create", "template", "--tag", "template")
ramet("rm", "--force", "--time", "0", "template")
address = json.loads(ramet("env", "api", "--tcp", "--json"))["RAMET_API_URL"].removeprefix("http://")
tokens = [ramet("token", "create", f"client-{number}", "--template", "template", "--allow-emulation") for number in range(CLIENTS)]
began = time.monotonic()
kills = 0
with ThreadPoolExecutor(CLIENTS) as pool:
    clients = [pool.submit(client, number, token) for number, token in enumerate(tokens)]
    while not all(one.done() for one in clients):
        if kills < KILLS and len(made) >= (kills + 1) * SANDBOXES // (KILLS + 1):
            os.kill(json.loads(ramet("daemon", "status", "--json"))["pid"], signal.SIGKILL)
            kills += 1
            ramet("daemon", "start")
        time.sleep(0.05)
seconds = time.monotonic() - began
for one in clients:
    one.result()
left = leftovers()
print(*wrong, *left, sep="\n", file=sys.stderr)
print(json.dumps({"made": len(made), "kills": kills, "wrong": len(wrong), "left": len(left), "seconds": seconds}))
