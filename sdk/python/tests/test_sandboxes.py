import asyncio
import os
from datetime import datetime, timedelta, timezone
from pathlib import Path

import httpx
import pytest
from ramet import AsyncRamet, CommandFailed, Conflict, Invalid, NotFound, Ramet, RametError, Sandbox, TooLarge
from rig import BUSYBOX, COMPOSE, IDLE, eventually


def test_a_fork_is_a_copy(box: Sandbox) -> None:
    box.files.write("/note", "before")
    with box.fork() as fork:
        fork.shell("echo ' and after' >> /note")
        assert fork.exec("cat", "/note").stdout == "before and after\n"
    assert box.files.read_text("/note") == "before"


def test_a_command_gets_its_options(box: Sandbox) -> None:
    result = box.shell('echo "$A" $PWD $(id -u); cat >&2', environment={"A": "$é 😀"}, working_directory="/tmp", user="7", input="in")
    assert (result.stdout, result.stderr) == ("$é 😀 /tmp 7\n", "in")


def test_a_command_that_ends_badly_raises_unless_told_not_to(box: Sandbox) -> None:
    with pytest.raises(CommandFailed, match="status 3\nwhy") as failure:
        box.shell("echo why >&2; exit 3")
    assert failure.value.result.exit_code == box.shell("exit 3", check=False).exit_code == 3
    with pytest.raises(CommandFailed, match="timed out"):
        box.exec(*IDLE, timeout_seconds=1)
    with pytest.raises(CommandFailed, match="read it with stream"):
        box.shell("yes | head -c 5000000")


def test_a_stream_is_whole_and_leaving_it_kills_the_command(box: Sandbox) -> None:
    with box.stream("sh", "-c", r"head -c 5000000 /dev/zero; printf '\377' >&2; exit 4") as command:
        output = list(command)
    assert sum(len(data) for stream, data in output if stream == "stdout") == 5000000
    assert ("stderr", b"\xff") in output and command.exit_code == 4
    with box.stream("sh", "-c", "echo begun; exec sleep 4321") as command:
        assert next(iter(command)).data == b"begun\n"
    eventually(lambda: "sleep 4321" not in box.exec("ps").stdout)


def test_files(box: Sandbox, tmp_path: Path) -> None:
    content, name = os.urandom(3 << 20), "/a b/é&?#%+"
    (tmp_path / "source").write_bytes(content)
    assert box.files.upload(tmp_path / "source", name).size == box.files.stat(name).size == len(content)
    box.files.download(name, tmp_path / "target")
    assert (tmp_path / "target").read_bytes() == box.files.read(name) == content
    with pytest.raises(TooLarge):
        box.files.download(name, tmp_path / "target", limit=1000)
    with pytest.raises(Invalid):
        box.files.upload(tmp_path / "absent", name)
    assert (tmp_path / "target").read_bytes() == box.files.read(name) == content
    assert sorted(os.listdir(tmp_path)) == ["source", "target"]
    with pytest.raises(RametError, match="(?i)denied"):
        box.files.as_user("7").write(name, "")
    box.files.remove("/a b")
    assert not box.files.exists(name)
    assert box.files.make_directory("/many").type == "directory"
    box.shell("cd /many; seq 1000 1249 | xargs touch")
    assert [file.path for file in box.files.list("/many")] == [f"/many/{number}" for number in range(1000, 1250)]


def test_logs_events_and_states(client: Ramet) -> None:
    events = client.events()
    with client.run(BUSYBOX, command=["sh", "-c", "trap exit TERM; echo one; while sleep 0.1; do :; done"], labels={"job": "a=b"}) as box:
        assert next(event for event in events if event.kind == "start").name == box.name
        assert [found.name for found in client.sandboxes(labels={"job": "a=b"})] == [box.name]
        assert list(client.sandboxes(labels={"job": "other"})) == []
        assert next(box.logs(follow=True)) == ("stdout", b"one\n")
        states = []
        for change in box.pause, box.unpause, box.stop, box.start:
            change()
            states.append(box.info.status)
        assert states == ["paused", "running", "exited", "running"]
        box.set_ttl(500)
        assert timedelta(seconds=400) < box.refresh().expires - datetime.now(timezone.utc) <= timedelta(seconds=500)
    with pytest.raises(NotFound):
        box.files.exists("/")


def test_a_snapshot_is_cloned_pooled_and_gone_back_to(client: Ramet) -> None:
    with client.run(BUSYBOX, command=["httpd", "-f", "-h", "/tmp"], ports=[80], health_command="netstat -ltn | grep :80") as box:
        box.files.write("/tmp/index.html", "first")
        with box.snapshot("site") as snapshot:
            assert "site" in [one.name for one in client.snapshots()]
            assert client.snapshot("site").set_pool(1).count == 1
            with snapshot.clone() as clone:
                assert [pool.hits for pool in client.pools()] == [1]
                snapshot.remove_pool()
                address = clone.address()
                assert address != box.address(80)
                clone.files.write("/tmp/index.html", "second")
                assert httpx.get(f"http://{address}").text == "second"
                clone.reset()
                assert httpx.get(f"http://{address}").text == clone.files.read_text("/tmp/index.html") == "first"
                with pytest.raises(Conflict):
                    snapshot.remove()
        with pytest.raises(NotFound, match="site"):
            client.clone("site")


def test_a_relative_mount_starts_here(client: Ramet, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("given").write_text("from the host")
    with client.run(BUSYBOX, command=IDLE, mounts=[".:/in:ro"]) as box:
        assert box.files.read_text("/in/given") == "from the host"


def test_a_handle_does_not_remove_another_vm_of_its_name(client: Ramet) -> None:
    first = client.run(BUSYBOX, command=IDLE, name="taken")
    first.remove()
    with client.run(BUSYBOX, command=IDLE, name="taken") as second:
        first.remove()
        assert client.sandbox("taken").info.id == second.info.id


def test_a_group(client: Ramet, tmp_path: Path) -> None:
    file = tmp_path / "compose.yaml"
    file.write_text(COMPOSE)
    assert client.project_digest(file) != client.project_digest(file, environment={"GREETING": "hi"})
    with client.up(file, environment={"GREETING": "hi"}) as group:
        assert [one.name for one in client.groups()] == [client.group(group.name).name]
        assert sorted(group.snapshot("pair").services) == ["web", "worker"]
    with client.clone_group("pair") as copy:
        copy["web"].files.write("/site/index.html", "changed")
        assert copy["worker"].exec("wget", "-qO-", "web").stdout == "changed"
        copy.reset()
        assert httpx.get(f"http://{copy['web'].address()}").text == copy["worker"].exec("wget", "-qO-", "web").stdout == "hi\n"
        with pytest.raises(NotFound, match="'web', 'worker'"):
            copy["db"]
    client.remove_group_snapshot("pair")
    assert list(client.group_snapshots()) == []


def test_the_async_client_works_side_by_side_and_cleans_up_when_cancelled(client: Ramet) -> None:
    async def main() -> None:
        async with AsyncRamet() as ramet:
            waiting = asyncio.Event()

            async def work() -> None:
                async with await ramet.run(BUSYBOX, command=IDLE) as box:
                    # Each of the two ends only once the other runs.
                    await box.exec("mkfifo", "/pipe")
                    read, _ = await asyncio.gather(box.exec("cat", "/pipe"), box.shell("echo met > /pipe"))
                    await box.files.upload(__file__, "/copy")
                    async with box.stream("cat", "/copy") as command:
                        assert b"".join([piece.data async for piece in command]) == Path(__file__).read_bytes()
                    assert read.stdout == "met\n"
                    waiting.set()
                    await box.exec(*IDLE)

            task = asyncio.create_task(work())
            await asyncio.wait([task, asyncio.create_task(waiting.wait())], return_when=asyncio.FIRST_COMPLETED)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert [box async for box in ramet.sandboxes()] == []

    asyncio.run(main())
