"""The row of the speed benchmark that asks an outside assistant, beside Inspect AI on the same endpoint."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from speed_setup import Measured, Setup

from core_runtime.lifecycle.evaluation import Request, ask, evaluate, plan
from core_runtime.workspace.paths import Workspace

_TARGET = '\n[targets.bot]\nkind = "openai"\nurl = "{}"\nmodel = "glossary"\nconcurrency = 4\nsample = 500\n'
# Inspect's side runs no model either.
_TARGET += '[judge]\nkind = "rules"\n'


def throughput(setup: Setup) -> Measured:
    """Each side asks the same prompts, and scores and stores the answers. Making the cases is not timed."""
    root = shutil.copytree(setup.glossary, setup.scratch / "target")
    endpoint = [sys.executable, Path(__file__).with_name("speed_endpoint.py")]
    with subprocess.Popen([*endpoint, root / "packs/knowledge/generated/entries.jsonl"], stdout=subprocess.PIPE) as one:
        try:
            url = f"http://127.0.0.1:{int(one.stdout.readline())}/v1"
            with (root / "core.toml").open("a") as settings:
                settings.write(_TARGET.format(url))
            evaluate(Request(Workspace.at(root), "test", "bot", smoke=True))  # The first run also pays for imports.
            run = plan(Request(Workspace.at(root), "test", "bot"))
            start = time.process_time()
            report = ask(run).calls
            ours = report.made / (time.process_time() - start)
            if not report.verdict.passed:
                sys.exit("\n".join(report.verdict.reasons))
            version, theirs = setup.peer_rate(list({one.prompt: one.truth for one in run.cases}.items()), url)
        finally:
            one.terminate()
    return Measured(ours / theirs, f"{ours:,.0f} a CPU second over {report.made:,}; Inspect {version}: {theirs:,.0f}")
