from pathlib import Path

import pytest
from ramet import CommandOptions, Invalid, Ramet, RunOptions, Unavailable, errors, models
from ramet._options import new_vm
from ramet.testing._fingerprint import describe_code, describe_input


def test_the_options_are_the_fields_of_the_specification() -> None:
    assert set(RunOptions.__annotations__) ^ set(models.NewVm.model_fields) == {"keep", "image", "snapshot", "owner_pid"}
    assert set(CommandOptions.__annotations__) ^ set(models.Command.model_fields) == {"command"}


def test_an_answer_may_have_new_fields_and_values() -> None:
    error = errors.from_answer(models.Error.model_validate({"kind": "new-kind", "message": "text", "new_field": 1}))
    assert (type(error), error.kind, str(error)) == (errors.RametError, "new-kind", "text")


def test_only_an_images_path_is_made_absolute() -> None:
    images = [new_vm({}, image=image).image for image in ["oci:pg:17", "oci:/pg", "postgres:17"]]
    assert images == [f"oci:{Path.cwd()}/pg:17", "oci:/pg", "postgres:17"]


@pytest.mark.parametrize("option, value", [("memory", "1g"), ("ports", "5432"), ("ports", 5432), ("command", "sleep 1")])
def test_a_mistaken_option_is_refused_by_name(option: str, value: object) -> None:
    with pytest.raises(Invalid, match=option):
        Ramet(socket="/absent").run("image", **{option: value})


def test_one_host_is_not_taken_letter_by_letter() -> None:
    with pytest.raises(Invalid, match="hosts takes a list"):
        Ramet(socket="/absent").set_secret("TOKEN", "value", "vault")


@pytest.mark.parametrize("name", ["", "..", "a/b", "a?force=true"])
def test_a_name_cannot_lead_to_another_resource(name: str) -> None:
    with pytest.raises(Invalid, match="not a name"):
        Ramet(socket="/absent").remove_group_snapshot(name)


def test_a_missing_command_is_explained(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", "/absent")
    with pytest.raises(Unavailable, match="on PATH"):
        Ramet().caller()


def test_code_is_followed_through_every_form_of_import(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    reached = {
        "start.py": "import os, absent, pytest, top.inner.leaf\ndef later():\n  from spaced import member",
        "top/__init__.py": "from .starred import *",
        "top/starred.py": "import start",
        "top/inner/__init__.py": "",
        "top/inner/leaf.py": "from .. import sibling",
        "top/sibling.py": "not Python (",
        "spaced/member.py": "",
    }
    for name, text in {**reached, "top/unused.py": ""}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    files = {part.split()[0] for part in describe_code(tmp_path / "start.py") if " " in part}
    assert files == {str(tmp_path / name) for name in reached}


def test_an_input_counts_by_names_and_contents_but_not_by_its_compiled_code(tmp_path: Path) -> None:
    (tmp_path / "1.py").write_text("a")
    first = describe_input(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__/1.pyc").write_text("b")
    assert describe_input(tmp_path) == first
    (tmp_path / "1.py").rename(tmp_path / "2.py")
    assert describe_input(tmp_path) != first
    with pytest.raises(Invalid, match="absent"):
        describe_input(tmp_path / "absent")


def test_a_package_that_is_installed_again_with_other_files_counts_as_changed(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    record = tmp_path / "site-packages/app-1.dist-info/RECORD"
    record.parent.mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    record.write_text("app.py,sha256=one,3")
    first = describe_code(Path(__file__))
    record.write_text("app.py,sha256=two,3")
    assert describe_code(Path(__file__)) != first
