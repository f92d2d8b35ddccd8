import subprocess
import sys
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import pytest
from ramet import Disconnected, Forbidden, Ramet, Sandbox, Unauthorized
from rig import BUSYBOX, IDLE, LossyProxy, eventually, kill_daemon, ramet, ramet_json


@pytest.fixture
def proxy(client: Ramet, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[LossyProxy]:
    proxy = LossyProxy(str(tmp_path / "s"))
    monkeypatch.setenv("RAMET_API_SOCKET", str(tmp_path / "s"))
    yield proxy
    proxy.close()


def test_a_create_whose_answer_is_lost_makes_one_vm(proxy: LossyProxy) -> None:
    proxy.doomed, proxy.marker = b"POST /v1/vms ", b'"result"'
    with Ramet() as client, client.run(BUSYBOX, command=IDLE) as box:
        proxy.doomed, proxy.marker = f"POST /v1/vms/{box.info.id}/forks".encode(), b""
        with box.fork() as fork:
            assert proxy.losses == 2
            assert [one.name for one in client.sandboxes()] == [box.name, fork.name]


def test_a_command_whose_answer_is_lost_is_not_run_again(proxy: LossyProxy, box: Sandbox) -> None:
    with Ramet() as client:
        proxy.doomed = b"POST"
        with pytest.raises(Disconnected):
            client.sandbox(box.name).shell("echo ran >> /count")
    assert box.files.read_text("/count") == "ran\n"


def test_a_client_outlives_its_daemon(client: Ramet) -> None:
    with client.run(BUSYBOX, command=IDLE) as box:
        with pytest.raises(Disconnected), box.stream("sh", "-c", "echo begun; sleep 1000") as command:
            for _ in command:
                kill_daemon()
        assert box.refresh().status == "running"
        assert box.exec("echo", "again").stdout == "again\n"
    ramet("daemon", "stop")
    assert client.caller().token is None


def test_a_killed_program_leaves_only_what_it_asked_to_keep(client: Ramet) -> None:
    program = f"""if True:
        import os, ramet
        client = ramet.Ramet()
        kept = client.run("{BUSYBOX}", command={IDLE}, name="kept", keep=True)
        kept.fork()
        clone = client.run("{BUSYBOX}", command={IDLE}).snapshot("left").clone()
        clone.reset()
        print(len(list(client.sandboxes())), flush=True)
        os.kill(os.getpid(), 9)
    """
    done = subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (-9, b"4\n")
    eventually(lambda: [box.name for box in client.sandboxes()] == ["kept"])
    client.sandbox("kept").remove()
    client.snapshot("left").remove()


def test_a_program_with_process_ids_of_its_own_gets_a_time_to_live(client: Ramet, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("RAMET_API_SOCKET", ramet_json("env", "api")["RAMET_API_SOCKET"])
    program = f"import ramet; ramet.Ramet().run('{BUSYBOX}', command={IDLE}, name='inside')"
    subprocess.run(["unshare", "--pid", "--fork", sys.executable, "-c", program], check=True)
    with client.sandbox("inside") as box:
        assert box.info.expires is not None


def test_over_tcp_a_sandbox_expires_and_a_token_is_held_to_its_limits(client: Ramet, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in ramet_json("env", "api", "--tcp").items():
        monkeypatch.setenv(name, value)
    with Ramet() as owner, owner.run(BUSYBOX, command=IDLE) as box:
        assert abs(box.info.expires - box.info.created - timedelta(hours=1)) < timedelta(minutes=1)
    with Ramet(token="wrong") as stranger, pytest.raises(Unauthorized):
        stranger.caller()
    with Ramet(token=ramet("token", "create", "guest", "--template", BUSYBOX, "--max-ttl", "10m", "--allow-emulation")) as limited:
        with limited.run(BUSYBOX, command=IDLE) as box:
            assert abs(box.info.expires - box.info.created - timedelta(minutes=10)) < timedelta(minutes=1)
        with pytest.raises(Forbidden):
            list(limited.pools())
    ramet("token", "revoke", "guest")
