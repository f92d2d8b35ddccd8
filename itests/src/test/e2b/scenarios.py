"""What E2bTest does with E2B's Python client. The argument names the function to run."""
import asyncio
import gzip
import http.client
import io
import json
import os
import pathlib
import signal
import socket
import subprocess
import sys
import time
import urllib.parse

import e2b
from e2b import AsyncSandbox, PtySize, Sandbox, SandboxQuery, SandboxState

HOME = pathlib.Path(os.environ["RAMET_HOME"])
URL = urllib.parse.urlsplit(os.environ["E2B_API_URL"])
UPGRADING_SERVER = r"""
import socket
server = socket.create_server(("127.0.0.1", 8001))
print("listening")
stream = server.accept()[0].makefile("rwb", 0)
list(iter(stream.readline, b"\r\n"))
stream.write(b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
stream.write(stream.readline().upper())
"""


def ramet(*words):
    return subprocess.run(["ramet", *words], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def vms():
    return ramet("ls", "-aq").split()


def pauses():
    return [path.name for path in (HOME / "snapshots").glob("e2b-paused-*")]


def records():
    return list((HOME / "e2b").iterdir())


def eventually(condition):
    end = time.monotonic() + 90 * float(os.environ.get("RAMET_TIMEOUT_SCALE", 1))
    while not condition():
        assert time.monotonic() < end, "never true"
        time.sleep(0.1)


def refused(words, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except Exception as error:
        assert words in f"{type(error).__name__}: {error}", repr(error)
    else:
        raise AssertionError(f"not refused with {words}")


def ask(method, path, body=None, **headers):
    connection = http.client.HTTPConnection(URL.netloc)
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


def listed(**options):
    pages = Sandbox.list(**options)
    found = []
    while pages.has_next:
        found += [info.sandbox_id for info in pages.next_items()]
    return found


def kill_daemon():
    os.kill(json.loads(ramet("daemon", "status", "--json"))["pid"], signal.SIGKILL)
    time.sleep(0.5)
    ramet("daemon", "start")


def commands_and_files():
    with Sandbox.create(envs={"A": "sandbox's"}) as box:
        assert box.commands.run('echo "$A $B $(id -un) $PWD ${BASH:+bash}"', envs={"B": "own"}).stdout == "sandbox's own user /home/user bash\n"
        assert box.commands.run("pwd", user="root").stdout == "/root\n"
        refused('no user "nobody-here"', box.commands.run, "true", user="nobody-here")
        refused("exited with code 3", box.commands.run, "exit 3")
        refused("/missing", box.commands.run, "true", cwd="/missing")
        assert len(box.commands.run("head -c 5000000 /dev/zero").stdout) == 5000000
        refused("TimeoutException", box.commands.run, "sleep 600", timeout=1)
        eventually(lambda: box.commands.list() == [])

        cat = box.commands.run("cat", background=True, stdin=True)
        box.commands.stream_input(cat.pid, ["one ", b"two"])
        cat.close_stdin()
        assert cat.wait().stdout == "one two"

        terminal = box.pty.create(PtySize(rows=24, cols=80))
        box.pty.resize(terminal.pid, PtySize(rows=30, cols=101))
        box.pty.send_stdin(terminal.pid, b"stty size; exit\n")
        shown = []
        terminal.wait(on_pty=shown.append)
        assert b"30 101" in b"".join(shown), shown

        noise = os.urandom(3 << 20)
        odd = 'deep/ä "b" \\c;d'
        written = box.files.write_files([{"path": odd, "data": noise}, {"path": "empty", "data": ""}])
        assert [info.path for info in written] == ["/home/user/" + odd, "/home/user/empty"]
        box.files.write("~/zipped", io.BytesIO(noise), gzip=True)
        assert box.files.read(odd, format="bytes") == box.files.read("zipped", format="bytes") == noise
        refused("FileNotFoundException", box.files.read, "missing")
        refused("ermission", box.files.write, "/etc/passwd", "")
        refused("a path", box.files.remove, "")
        watcher = box.files.watch_dir("deep")
        box.commands.run("touch deep/new")
        seen = []
        eventually(lambda: seen.extend(watcher.get_new_events()) or seen)
        assert (seen[0].name, seen[0].type) == ("new", e2b.FilesystemEventType.CREATE)

        url = box.download_url("empty").removeprefix(URL.geturl())
        assert ask("GET", url) == (200, "")
        assert ask("GET", url.replace("empty", "zipped"))[0] == ask("GET", url + "&username=root")[0] == ask("POST", url, "x")[0] == 401
        assert ask("GET", "/files?path=empty", E2b_Sandbox_Id=box.sandbox_id)[0] == 401


def ports():
    with Sandbox.create(network={"allow_public_traffic": False}, lifecycle={"on_timeout": "pause", "auto_resume": True}) as box:
        box.files.write("page", "served")
        admitted = {"Host": box.get_host(8000), "E2b_Traffic_Access_Token": box.traffic_access_token}
        assert "port is not open" in ask("GET", "/page", **admitted)[1]
        box.commands.run("python3 -m http.server -b 127.0.0.1 8000", background=True, timeout=0)
        eventually(lambda: ask("GET", "/page", **admitted) == (200, "served"))
        assert ask("GET", "/page", Host=box.get_host(8000))[0] == 403
        box.set_timeout(0)
        eventually(lambda: vms() == [])
        assert ask("GET", "/page", Host=box.get_host(8000))[0] == 403 and vms() == []
        assert ask("GET", "/page", **admitted) == (200, "served")
    assert ask("GET", "/page", **admitted)[0] == 502

    with Sandbox.create() as box:
        box.files.write("upgrade.py", UPGRADING_SERVER)
        server = box.commands.run("python3 -u upgrade.py", background=True)
        next(iter(server))
        with socket.create_connection((URL.hostname, URL.port)) as client, client.makefile("rb") as answer:
            client.sendall(f"GET / HTTP/1.1\r\nHost: {box.get_host(8001)}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n".encode())
            assert b" 101 " in list(iter(answer.readline, b"\r\n"))[0]
            client.sendall(b"both ways\n")
            assert answer.readline() == b"BOTH WAYS\n"
    assert "Callback incomplete" not in (HOME / "daemon.log").read_text()


def forks_snapshots_and_lists():
    with Sandbox.create(metadata={"k &=": "100% ä+"}, idempotency_key="once") as box:
        assert Sandbox.create(metadata={"k &=": "100% ä+"}, idempotency_key="once").sandbox_id == box.sandbox_id
        refused("another request", Sandbox.create, idempotency_key="once")
        box.files.write("state", "source")
        first, second = box.fork(count=2)
        first.files.write("state", "fork")
        assert [one.files.read("state") for one in (box, first, second)] == ["source", "fork", "source"]
        snapshot = first.create_snapshot().snapshot_id
        assert [[info.snapshot_id for info in one.list_snapshots().next_items()] for one in (first, second)] == [[snapshot], []]
        with Sandbox.create(snapshot) as copy:
            assert Sandbox.delete_snapshot(snapshot) and not Sandbox.delete_snapshot(snapshot)
            assert copy.files.read("state") == "fork"
            assert second.pause() and not second.pause()
            assert listed(query=SandboxQuery(state=[SandboxState.PAUSED])) == [second.sandbox_id]
            assert len(listed(query=SandboxQuery(metadata={"k &=": "100% ä+"}))) == 3
            assert listed(limit=1)[::3] == [copy.sandbox_id, box.sandbox_id]
        assert first.kill() and second.kill() and not second.kill()
        assert box.get_metrics()[0].mem_used > 0


def ordinary_images():
    """BusyBox has neither Bash nor a user "user", and its command ends at once."""
    async def use():
        async with await AsyncSandbox.create("builtin/busybox", memory_mb=192) as box:
            await box.files.write("note", "kept")
            await box.commands.run("sleep 600", background=True)
            await box.pause(mode="filesystem")
            await box.connect()
            assert (await box.commands.run("cat note; id -u", user="user")).stdout == "kept0\n"
            assert await box.commands.list() == [] and (await box.get_info()).memory_mb == 192
    asyncio.run(use())


def refusals():
    refused("denyOut", Sandbox.create, network={"deny_out": ["198.51.100.1"]})
    refused("rules", Sandbox.create, network={"rules": {"example.test": [{"transform": {"headers": {"A": "b"}}}]}})
    refused("volumeMounts", Sandbox.create, volume_mounts={"/data": "volume"})
    refused("memoryMB", Sandbox.create, memory_mb=4242)
    refused("NUL", Sandbox.create, envs={"A": "\0"})
    refused("AuthenticationException", Sandbox.create, api_key="e2b_" + "0" * 40)
    refused("a template is an image", e2b.Template.build, e2b.Template().from_image("builtin/busybox"), "built")
    for body in ("{", "[]", "null", "{}", '{"templateID": "base", "timeout": "soon"}', '{"templateID": "base", "metadata": {"a": null}}'):
        assert ask("POST", "/v2/sandboxes", body, X_API_Key=os.environ["E2B_API_KEY"])[0] == 400, body
    assert vms() == [] and records() == []


def uploads():
    key = ramet("token", "create", "small", "--template", "builtin/busybox", "--vms", "1", "--memory", "64g", "--disk", "32m")
    with Sandbox.create("builtin/busybox", api_key=key) as box:
        admitted = {"E2b_Sandbox_Id": box.sandbox_id, "X_Access_Token": box._envd_access_token}
        too_much = bytes((32 << 20) + 1)
        assert ask("POST", "/files?path=/dev/shm/a", b"", Content_Length=str(len(too_much)), **admitted)[0] == 413
        assert ask("POST", "/files?path=/dev/shm/b", gzip.compress(too_much), Content_Encoding="gzip", **admitted)[0] == 413
        assert ask("POST", "/files?path=/dev/shm/c", gzip.compress(b"fits"), Content_Encoding="gzip", **admitted)[0] == 200
    ramet("token", "revoke", "small")


def tenants():
    ada, bob = (ramet("token", "create", name, "--template", "base", "--vms", "1", "--memory", "64g") for name in ("ada", "bob"))
    box = Sandbox.create(api_key=ada)
    other = Sandbox.create(api_key=bob)
    assert (listed(api_key=ada), listed(api_key=bob), listed()) == ([box.sandbox_id], [other.sandbox_id], [])
    for call in (Sandbox.connect, Sandbox.get_info, Sandbox.pause, Sandbox.fork, Sandbox.create_snapshot):
        refused("SandboxNotFoundException", call, box.sandbox_id, api_key=bob)
    assert not Sandbox.kill(box.sandbox_id, api_key=bob)
    assert ask("GET", "/health", E2b_Sandbox_Id=box.sandbox_id, X_Access_Token=other._envd_access_token)[0] == 401
    refused("507", Sandbox.create, api_key=ada)
    refused("403", Sandbox.create, "builtin/busybox", api_key=ada)

    snapshot = box.create_snapshot("mine").snapshot_id
    assert Sandbox.list_snapshots(api_key=bob).next_items() == [] and not Sandbox.delete_snapshot(snapshot, api_key=bob)
    other.kill()
    box.pause()
    for template in (snapshot, pauses()[0]):
        refused("403", Sandbox.create, template, api_key=bob)
    refused("403", Sandbox.delete_snapshot, "base", api_key=bob)
    assert Sandbox.delete_snapshot(snapshot, api_key=ada)

    box.connect(timeout=15)
    running = box.commands.run("sleep 600", background=True)
    ramet("token", "revoke", "ada")
    refused("Exception", running.wait)
    assert not box.is_running()
    ramet("token", "revoke", "bob")
    eventually(lambda: vms() == [] and records() == [])


def daemon_kills():
    box = Sandbox.create(lifecycle={"on_timeout": "pause", "paused_retention": 3600})
    box.commands.run("read first; read second; echo $first $second", background=True, stdin=True, timeout=0).disconnect()
    pid = box.commands.list()[0].pid
    box.commands.send_stdin(pid, "before\n")
    box.pause()
    assert vms() == []
    kill_daemon()
    box.connect()

    # Their time runs out while no daemon runs, and the next one gets no request for them.
    Sandbox.create(timeout=2)
    box.set_timeout(2)
    ramet("daemon", "stop")
    time.sleep(3)
    eventually(lambda: vms() == [] and len(records()) == 1)
    box.connect()
    kill_daemon()
    command = box.commands.connect(pid)
    box.commands.send_stdin(pid, "after\n")
    assert command.wait().stdout == "before after\n"

    box.pause()
    box.set_paused_retention(2)
    kill_daemon()
    eventually(lambda: pauses() == [] and records() == [])


def crash_points():
    """While the file exists, the daemon dies the first time that it reaches each place where it takes or records something."""
    crashes = pathlib.Path("crashes")

    def again_and_again(call):
        while True:
            known = crashes.read_text()
            # The daemon also dies between calls, while it pauses a sandbox whose time is up.
            eventually(lambda: subprocess.run(["ramet", "ls"], capture_output=True).returncode == 0)
            try:
                return call()
            except Exception:
                if crashes.read_text() == known:
                    raise

    def is_paused():
        eventually(lambda: box.get_info().state == SandboxState.PAUSED and vms() == [])

    crashes.write_text("")
    box = again_and_again(lambda: Sandbox.create(lifecycle={"on_timeout": "pause"}, idempotency_key="one"))
    again_and_again(lambda: box.files.write("state", "kept"))
    again_and_again(box.pause)
    again_and_again(is_paused)
    again_and_again(box.connect)
    assert again_and_again(lambda: box.files.read("state")) == "kept"
    count = len(crashes.read_text().splitlines())

    crashes.write_text("")
    again_and_again(lambda: box.get_info().state == SandboxState.PAUSED or box.set_timeout(1))
    again_and_again(is_paused)
    count += len(crashes.read_text().splitlines())
    again_and_again(box.connect)
    assert again_and_again(lambda: box.files.read("state")) == "kept"
    again_and_again(lambda: eventually(lambda: (listed(), len(vms()), pauses()) == ([box.sandbox_id], 1, [])))
    again_and_again(box.kill)
    crashes.unlink()
    print(count, "crashes")
    assert count > 15
    eventually(lambda: vms() == [] and pauses() == [] and records() == [])


if __name__ == "__main__":
    globals()[sys.argv[1]]()
