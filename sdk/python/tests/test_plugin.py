import os
import signal
import subprocess
import sys
from collections.abc import Iterator

import pytest
from ramet import Ramet
from rig import BUSYBOX, COMPOSE, IDLE, eventually

CONFTEST = f"""
import os
from ramet.testing import fresh_clone

def fill(source):
    from app.seed import WORD
    with open("set-ups", "a") as record:
        record.write("x")
    source.files.write("/word", WORD + open("data/ending").read())

async def warm(clone):
    clone.exec("mkdir", "/warm")

box = fresh_clone("{BUSYBOX}", command={IDLE}, environment={{"A": os.environ.get("A", "$é 😀")}}, set_up=fill, warm=warm, inputs=["data"])
"""
TESTS = """
import os, pytest

@pytest.mark.parametrize("round", range(4))
def test_fresh(box, round):
    box.exec("rmdir", "/warm")
    assert box.shell('cat /word; rm /word; echo " $A"').stdout == os.environ["EXPECTED"] + "\\n"
"""


@pytest.fixture
def project(client: Ramet, pytester: pytest.Pytester, monkeypatch: pytest.MonkeyPatch) -> Iterator[pytest.Pytester]:
    monkeypatch.setenv("EXPECTED", "one! $é 😀")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    pytester.makeconftest(CONFTEST)
    pytester.makepyfile(test_it=TESTS, **{"app/__init__": "", "app/seed": "from .words import WORD", "app/words": "WORD = 'one'"})
    (pytester.mkdir("data") / "ending").write_text("!")
    yield pytester
    for snapshot in client.group_snapshots():
        client.remove_group_snapshot(snapshot.name)


def set_ups(project: pytest.Pytester) -> int:
    return len((project.path / "set-ups").read_text())


def test_the_snapshot_is_replaced_when_what_went_into_it_changes(project: pytest.Pytester, client: Ramet, monkeypatch: pytest.MonkeyPatch) -> None:
    def set_ups_after_a_run_that_sees(expected: str) -> int:
        monkeypatch.setenv("EXPECTED", expected)
        project.runpytest_subprocess().assert_outcomes(passed=4)
        assert (len(list(client.group_snapshots())), list(client.groups())) == (1, [])
        return set_ups(project)

    assert set_ups_after_a_run_that_sees("one! $é 😀") == 1
    project.makepyfile(test_it=TESTS + "# A test has changed.")
    assert set_ups_after_a_run_that_sees("one! $é 😀") == 1
    (project.path / "data/ending").write_text("?")
    assert set_ups_after_a_run_that_sees("one? $é 😀") == 2
    project.makepyfile(**{"app/words": "WORD = 'two'"})
    assert set_ups_after_a_run_that_sees("two? $é 😀") == 3
    monkeypatch.setenv("A", "set")
    assert set_ups_after_a_run_that_sees("two? set") == 4


def test_xdists_workers_share_one_set_up(project: pytest.Pytester) -> None:
    result = project.runpytest_subprocess("-n", "2", "-v")
    result.assert_outcomes(passed=4)
    result.stdout.fnmatch_lines_random(["*gw0*PASSED*", "*gw1*PASSED*"])
    assert set_ups(project) == 1


@pytest.mark.parametrize("stuck, groups", [("app/words", 1), ("test_it", 2)], ids=["in the set-up", "in a test"])
def test_a_killed_run_leaves_no_vm_and_the_next_one_works(project: pytest.Pytester, client: Ramet, stuck: str, groups: int) -> None:
    file = project.path / f"{stuck}.py"
    original = file.read_text()
    wait = "open('stuck', 'w'); import time; time.sleep(1000)"
    file.write_text(wait if stuck == "app/words" else f"def test_stuck(box): {wait}")
    with subprocess.Popen([sys.executable, "-m", "pytest"]) as run:
        try:
            eventually(lambda: (project.path / "stuck").exists() and len(list(client.groups())) == groups)
        finally:
            os.kill(run.pid, signal.SIGKILL)
    eventually(lambda: not list(client.groups()) and not list(client.sandboxes()))
    file.write_text(original)
    project.runpytest_subprocess().assert_outcomes(passed=4)


def test_a_set_up_that_fails_runs_once_and_leaves_nothing(project: pytest.Pytester, client: Ramet) -> None:
    (project.path / "data/ending").rename(project.path / "data/other")
    result = project.runpytest_subprocess()
    result.assert_outcomes(errors=4)
    result.stdout.fnmatch_lines(["*box could not be set up*data/ending*"])
    assert (set_ups(project), list(client.group_snapshots())) == (1, [])


def test_each_test_gets_a_copy_of_a_compose_project(project: pytest.Pytester) -> None:
    project.makefile(".yaml", compose=COMPOSE)
    project.makepyfile(test_it="""
        import httpx, pytest
        from ramet.testing import fresh_group

        site = fresh_group("compose.yaml", set_up=lambda source: source["web"].shell("echo again >> /site/index.html"))

        @pytest.mark.parametrize("round", range(2))
        def test_fresh(site, round):
            assert httpx.get(f"http://{site['web'].address(80)}").text == site["worker"].shell("wget -qO- web").stdout == "hello\\nagain\\n"
            site["web"].files.remove("/site/index.html")
    """)
    project.runpytest_subprocess().assert_outcomes(passed=2)
