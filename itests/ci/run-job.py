"""Runs the shell steps of ci/github/action.yml or ci/gitlab/ramet.yml as their runners would, and then a script.

usage: run-job.py github CACHE SCRIPT [INPUT=VALUE...] | gitlab SCRIPT | workflow
The folder CACHE stands in for GitHub's cache. "workflow" prints the action's steps as a workflow, which actionlint can read.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

CI = Path(__file__).resolve().parents[2] / "ci"
ACTION = yaml.safe_load((CI / "github/action.yml").read_text())


def bash(script, variables):
    subprocess.run(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script], env=os.environ | variables, check=True)


def github(cache, script, *inputs):
    temp = Path(tempfile.mkdtemp(dir=".")).resolve()
    context = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
    context |= {f"inputs.{name}": value for name, value in (entry.split("=", 1) for entry in inputs)}
    context |= {"runner.temp": str(temp), "runner.arch": "X64"}
    runner = {"RUNNER_TEMP": str(temp), "GITHUB_ACTION_PATH": str(CI / "github"), "GITHUB_PATH": f"{temp}/path", "GITHUB_OUTPUT": f"{temp}/output"}
    missed = []

    def expand(text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: context[found[1]], text)

    for step in ACTION["runs"]["steps"]:
        if "if" in step and not context[step["if"].removesuffix(" != ''")]:
            continue
        if "uses" in step:
            folder, kept = Path(expand(step["with"]["path"])).expanduser(), Path(cache, expand(step["with"]["key"]))
            if kept.exists():
                shutil.copytree(kept, folder, dirs_exist_ok=True)
            else:
                missed.append((folder, kept))
        else:
            (temp / "output").write_text("")
            bash(step["run"], runner | {name: expand(value) for name, value in step["env"].items()})
            for line in (temp / "output").read_text().splitlines():
                name, value = line.split("=", 1)
                context[f"steps.{step['id']}.outputs.{name}"] = value
    path = (temp / "path").read_text().strip()
    bash(script, {"PATH": f"{path}:{os.environ['PATH']}", "OUTCOME": expand(ACTION["outputs"]["snapshot"]["value"])})
    for folder, kept in missed:
        if folder.exists():
            shutil.copytree(folder, kept)
    shutil.rmtree(temp)


def gitlab(script):
    job = yaml.safe_load((CI / "gitlab/ramet.yml").read_text())[".ramet"]
    variables = {name: value.replace("$CI_PROJECT_DIR", os.getcwd()) for name, value in job["variables"].items()}
    bash("\n".join([*job["before_script"], script]), variables)


def workflow():
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": ACTION["runs"]["steps"]}
    print(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}))


{"github": github, "gitlab": gitlab, "workflow": workflow}[sys.argv[1]](*sys.argv[2:])
