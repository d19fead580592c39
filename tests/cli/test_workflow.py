"""The shell of the CI workflow that `core init --ci` writes. GitHub's own steps are not run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from core_pipelines.scaffold import WORKFLOW, init_workspace

CORE = '#!/bin/sh\necho "$*" >> "$RUNNER_TEMP/calls"\n[ "$1" != "$FAILING" ] && [ "${3-none}" != "$FAILING" ]\n'


@pytest.mark.parametrize("store", ['  [ store ]\n  url = "s3://bucket"', '\ufeffstore.url = "s3://bucket"'])
def test_workflow_compares_with_the_store_or_the_base_and_promotes_only_to_a_store(tmp_path, store):
    root = init_workspace(tmp_path / "team", bare=True, ci=True).root
    jobs = yaml.safe_load((root / WORKFLOW).read_text())["jobs"]
    (tmp_path / "core").write_text(CORE)
    (tmp_path / "core").chmod(0o755)
    environment = os.environ | {
        "PATH": f"{tmp_path}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
        "BASE": "HEAD",
    }
    environment["GITHUB_STEP_SUMMARY"] = str(tmp_path / "summary")
    commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.org commit -qm first"
    subprocess.run(commit, shell=True, cwd=root, check=True)

    def run(job, failing=""):
        script = [step["run"] for step in jobs[job]["steps"] if "run" in step][-1]
        (tmp_path / "calls").write_text("")
        code = subprocess.run(["bash", "-e", "-c", script], cwd=root, env=environment | {"FAILING": failing}).returncode
        return code, (tmp_path / "calls").read_text().splitlines()

    assert run("promote") == (0, ["test"])
    assert (
        run("check")[1][1] == f"diff {tmp_path / 'base'} --markdown --check" and (tmp_path / "base/core.toml").exists()
    )
    assert run("targets") == (0, [])
    (root / "core.toml").write_text("[targets.bot]\n[targets.traffic]\n")
    each = [f"test --target {name} --junit junit-{name}.xml" for name in ("bot", "traffic")]
    assert [run("targets", failing) for failing in ("", "bot")] == [(0, each), (1, each)]
    assert "if" not in jobs["targets"] and yaml.safe_load((root / WORKFLOW).read_text())[True]["schedule"][0]["cron"]
    (root / "core.toml").write_text("[store")
    assert run("promote") == run("targets") == (1, [])
    (root / "core.toml").write_text(store)
    assert run("promote") == (0, ["run"]) and run("promote", "run")[0] == 1
    calls = ["test --fresh --junit junit.xml", "diff --markdown --check", "report --out report.html"]
    assert [run("check", failing) for failing in ("", "test", "diff")] == [(0, calls), (1, calls), (1, calls)]
