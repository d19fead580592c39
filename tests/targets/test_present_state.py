"""Nothing shows green without a passing result for the present content, whatever has happened before."""

import json
import random
import re
import threading
from dataclasses import dataclass
from datetime import datetime

import dagster as dg
import pytest
from fastapi.testclient import TestClient
from markdown_it import MarkdownIt

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.metadata import check_result
from core_pipelines.orchestration.assets.targets import target_key
from core_pipelines.orchestration.instance import open_instance
from core_pipelines.server.app import create_app
from core_runtime.evaluation.outside.gate import TARGET_CHECKS
from core_runtime.importing import import_glossary
from core_runtime.releases.ledger import read_ledger
from core_runtime.serving.service import Service
from core_runtime.workspace.lock import locked
from tests.faults.scenario import lifecycle
from tests.help_desk import write_sheet
from tests.lifecycle.steps import select
from tests.pipelines.ui_client import eventually, served
from tests.serving.steps import core, document
from tests.targets.bot import GLOSSARY, Raw, faithful, inventive
from tests.targets.steps import configure, point_at, tried

BOT = target_key("bot")


def with_depth(metres):
    return GLOSSARY | {"weir": f"a low dam that holds back {metres} metres of water"}


class Desk:
    """The sensors, ticked by hand, and the runs that they ask for."""

    def __init__(self, team, bot, definitions):
        self.team, self.bot, self.instance, self.cursors = team, bot, dg.DagsterInstance.ephemeral(), {}
        self.settings()
        self.definitions = definitions()

    def settings(self, **more):
        point_at(self.team, self.bot, run="on_change", retries=0, **more)

    def edit(self, metres):
        rows = [{"term": term, "definition": text} for term, text in with_depth(metres).items()]
        with locked(self.team):
            import_glossary(self.team, write_sheet(self.team.root / "terms.csv", rows), "terms")

    def release(self, metres):
        self.edit(metres)
        lifecycle(self.team, accept_revert=True)

    def teach(self, metres):
        self.bot.answer = lambda prompt, system: faithful(prompt, glossary=with_depth(metres))

    def tick(self, name):
        repository = self.definitions.get_repository_def()
        context = dg.build_sensor_context(self.instance, self.cursors.get(name), repository_def=repository)
        tick = self.definitions.resolve_sensor_def(name).evaluate_tick(context)
        self.cursors[name] = tick.cursor
        return tick.run_requests

    def launch(self, job="evaluate_targets", keys=(BOT,), **given):
        job = self.definitions.resolve_job_def(job)
        return job.execute_in_process(None, self.instance, raise_on_error=False, asset_selection=list(keys), **given)

    def follow(self):
        """Do what the daemon would, and say how many runs that took."""
        return len([self.launch(tags=one.tags) for one in self.tick("targets_on_change")])

    def queue(self, given=None):
        return self.instance.create_run_for_job(self.definitions.resolve_job_def("evaluate_targets"), tags=given)

    def checks(self, key=BOT, names=TARGET_CHECKS):
        self.tick("show_state")
        records = (self.instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(key, one)) for one in names)
        return {one.evaluation.check_name: one.evaluation for one in records}

    def colour(self):
        unmet = {one.severity.value for one in self.checks().values() if not one.passed}
        return "red" if "ERROR" in unmet else "yellow" if unmet else "green"


@pytest.fixture
def desk(team, bot, definitions):
    return Desk(team, bot, definitions)


@dataclass
class Oracle:
    """The weir's depth in each place. `asked` is the packs' depth, the version and the bot's depth at the last run."""

    packs: int = 2
    ratified: int = 2
    said: int = 2
    version: int = 1
    has_typo: bool = False
    is_overruled: bool = False
    asked: tuple[int, int, int] | None = None

    def ask(self):
        self.ratified, self.asked = self.packs, (self.packs, self.version, self.said)

    @property
    def has_failed(self):
        return self.asked is not None and (self.asked[0] != self.asked[2] or self.is_overruled)

    @property
    def result(self):
        if self.has_typo:
            return "unusable"
        if not self.asked or self.asked[:2] != (self.packs, self.version) or self.ratified != self.packs:
            return "not_checked"
        return "failed" if self.has_failed else "passed"


def take(step, desk, oracle, chance):
    team = desk.team
    if step in ("edit", "release"):
        oracle.packs = chance.choice([2, 3]) if step == "release" else 5 - oracle.packs
        getattr(desk, step)(oracle.packs)
        oracle.ratified = oracle.packs if step == "release" else oracle.ratified
    elif step == "teach":
        desk.teach(oracle.packs)
        oracle.said = oracle.packs
    elif step == "settings":
        oracle.has_typo, oracle.version = not oracle.has_typo and chance.random() < 0.5, chance.choice([1, 1, 2])
        desk.settings(version=oracle.version, **{"max_wrnog": 1} if oracle.has_typo else {})
    elif step == "cancel":
        desk.instance.report_run_canceled(desk.queue())
    elif step == "rollback":
        *earlier, live = read_ledger(team)
        for entry in [one for one in earlier if one.candidate != live.candidate][-1:]:
            core(team, "rollback", "--to", str(entry.number))
    elif oracle.has_typo:
        assert desk.follow() == 0
    elif step == "daemon":
        is_due = oracle.result == "not_checked" and oracle.ratified == oracle.packs
        assert desk.follow() == is_due
        if is_due:
            oracle.ask()
    elif step == "button":
        oracle.ask()
        assert desk.launch().success == (oracle.result == "passed")
    elif step == "command":
        oracle.ask()
        tried(team, code=int(oracle.result != "passed"))
    elif step == "verdict" and oracle.asked:
        asked = "target = 'bot' and lane = 'cognition' and surface like 'A sluice%'"
        [(answer,)] = select(team, f"select min(answer_id) from case_results where {asked}")
        core(team, "review", "verdict", answer, "--withdraw" if oracle.is_overruled else "--unfaithful")
        oracle.is_overruled = not oracle.is_overruled
    elif step == "approve" and oracle.result == "passed":
        core(team, "promote", "--target", "bot")


STEPS = ["edit", "release", "teach", "settings", "cancel", "rollback", "button", "command", "verdict", "approve"]


@pytest.mark.parametrize(
    ("seed", "length"), [(10, 8), *(pytest.param(one, 22, marks=pytest.mark.slow) for one in (2, 3))]
)
def test_every_view_agrees_with_an_oracle_after_each_random_step(desk, tmp_path, seed, length):
    chance, oracle, team, seen = random.Random(seed), Oracle(), desk.team, set()
    desk.settings(version=1)
    steps = ["daemon", "approve", *chance.sample([*STEPS, *STEPS, *["daemon"] * 4], length)]
    with TestClient(create_app(Service(team)), base_url="http://127.0.0.1:8000") as client:
        for at, step in enumerate(steps):
            take(step, desk, oracle, chance)
            core(team, "report", "--out", str(tmp_path / "report.html"))
            heading = re.search('<h3 id="target-bot">bot (.*?)</h3>', (tmp_path / "report.html").read_text())[1]
            status, [listed] = document(team, "status"), client.get("/targets").json()["targets"]
            shown = [status["targets"][0]["result"], re.sub("<.*?>", "", heading).replace(" ", "_"), listed["result"]]
            colour = "red" if oracle.has_typo or oracle.has_failed else "yellow"
            expected = ["green" if oracle.result == "passed" else colour, *[oracle.result] * 3]
            assert [desk.colour(), *shown] == expected, steps[: at + 1]
            assert desk.checks()["no_errors"].metadata["approval"].text.replace(" ", "_") == listed["state"]
            [packs] = desk.checks(dg.AssetKey("live_release"), ["newest_candidate_passes"]).values()
            assert packs.passed == (status["state"] in ("live", "ready", "rolled_back"))
            seen.add(oracle.result)
    assert len(seen) > 1, "the steps never left green"


def test_target_is_asked_again_whenever_an_edit_goes_back(desk):
    seen = []
    for metres, said in [(2, 2), (3, 3), (2, 2), (3, 2), (2, 2)]:
        desk.release(metres)
        desk.teach(said)
        seen.append((desk.follow(), desk.follow(), desk.colour()))
    assert seen == [(1, 0, "green")] * 3 + [(1, 0, "red"), (1, 0, "green")]


def test_overview_holds_no_state_that_can_change_without_a_run(desk):
    desk.release(2)
    desk.teach(2)
    desk.follow()
    desk.release(3)
    assert desk.checks()["no_errors"].metadata["result"].text == "not checked"
    overview = desk.instance.get_latest_materialization_event(BOT).asset_materialization.metadata
    assert overview["latest_run"].text == "passed"
    assert not {"result", "approval"} & overview.keys()


def test_edit_waits_for_the_run_under_way_and_a_cancelled_run_is_not_repeated(desk):
    [request] = desk.tick("targets_on_change")
    under_way = desk.queue(request.tags)
    desk.release(3)
    assert desk.follow() == 0
    desk.instance.report_run_canceled(under_way)
    [request] = desk.tick("targets_on_change")
    desk.instance.report_run_canceled(cancelled := desk.queue(request.tags))
    assert (desk.follow(), desk.colour()) == (0, "yellow")
    desk.instance.add_run_tags(cancelled.run_id, {tags.INPUTS: tags.INTERRUPTED})
    desk.instance.report_run_canceled(desk.queue())
    assert desk.follow() == 1


def test_materialize_all_leaves_a_red_target_red_and_then_asks_it(desk, bot):
    bot.answer = inventive
    assert (desk.follow(), desk.colour()) == (1, "red")
    bot.answer = faithful
    together = desk.launch("__ASSET_JOB", [dg.AssetKey("candidate"), BOT])
    assert together.success
    assert "within_max_wrong" in [one.check_name for one in together.get_asset_check_evaluations() if not one.passed]
    assert (desk.colour(), desk.follow(), desk.follow(), desk.colour()) == ("red", 1, 0, "green")


def test_red_check_and_failed_run_name_the_answers_and_sql_has_the_runs_id(desk):
    desk.teach(3)
    run = desk.launch()
    check = desk.checks()["within_max_wrong"]
    shown = check.metadata["failing_cases"]
    assert [column.name for column in shown.schema.columns][:3] == ["question", "answer", "truth"]
    row = shown.records[0].data
    assert ("3 metres" in row["answer"], "2 metres" in row["truth"]) == (True, True)
    [failure] = run.get_step_failure_events()
    assert all(row["answer"] in said for said in (check.description, failure.step_failure_data.error.message))
    assert select(desk.team, "select run_id from runs where target = 'bot'") == [(run.run_id,)]


def test_run_that_cannot_ask_takes_the_green_away(desk, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "made-up")
    desk.settings(api_key_env="BOT_KEY")
    assert (desk.launch().success, desk.colour()) == (True, "green")
    monkeypatch.delenv("BOT_KEY")
    assert (desk.launch().success, desk.colour()) == (False, "yellow")
    assert "is not set" in document(desk.team, "status")["targets"][0]["message"]


def test_failing_target_or_log_alerts_unless_a_person_tries_unreleased_packs(desk, bot):
    team = desk.team
    path = team.root / "core.toml"
    path.write_text(
        path.read_text().replace("\n[targets.bot]", f'\n[alerts]\nwebhook = "{bot.url}/hook"\n\n[targets.bot]')
    )
    row = {"prompt": "What is a weir?", "answer": f"A weir is {with_depth(9)['weir']}."}
    (team.root / "log.jsonl").write_text(json.dumps(row))
    desk.launch()
    desk.teach(3)
    desk.launch()
    bot.answer = lambda prompt, system: Raw(500)
    desk.launch()
    configure(team, "said", kind="log", file="log.jsonl")
    core(team, "test", "--target", "said", code=1)
    desk.edit(4)
    core(team, "test", "--target", "said", code=1)
    told = [(one["event"], one["target"]) for path, _, one in bot.requests if path == "/hook"]
    assert told == [("target_failed", "bot"), ("target_undecided", "bot"), ("target_failed", "said")]


def test_trend_plots_each_run_and_says_where_it_is_worse_than_on_an_earlier_day(desk, monkeypatch):
    (desk.team.root / "golden.csv").write_text(
        "question,reference\n"
        + "".join(f"What is a “{one}”?,A {one} is {GLOSSARY[one]}.\n" for one in ("weir", "levee"))
    )
    desk.settings(questions="golden.csv")
    for day, metres in [(4, 2), (6, 3)]:
        monkeypatch.setattr("core_runtime.warehouse.store.now", lambda day=day: datetime(2100, 1, day))
        desk.teach(metres)
        tried(desk.team, code=metres - 2)
        desk.tick("show_state")
    made = desk.instance.fetch_materializations(dg.AssetKey("quality_trend"), limit=9, ascending=True).records
    shown = [one.asset_materialization.metadata for one in made]
    assert [one["bot, own questions: correct"].value for one in shown] == [1.0, 0.5]
    worst = shown[-1]["where it is worse"].records[0].data
    assert (worst["of"], worst["Mon 04 Jan"], worst["Wed 06 Jan"]) == ("bot, own questions", "2 of 2", "1 of 2")


@pytest.mark.slow
def test_real_daemon_keeps_a_target_true_through_an_edit_a_termination_and_a_typo(desk, bot):
    asked, may_answer = threading.Event(), threading.Event()

    def held_back(prompt, system):
        asked.set()
        may_answer.wait()
        return faithful(prompt)

    def shown():
        return {status for name, status in ui.checks().items() if name.startswith("target/bot")}

    bot.answer = held_back
    with served(desk.team) as ui, open_instance(desk.team) as instance:
        eventually(asked.is_set)
        desk.edit(3)
        may_answer.set()
        results = "select result from runs where target = 'bot' order by recorded_at"
        eventually(lambda: select(desk.team, results) == [("passed",), ("failed",)])
        eventually(lambda: shown() == {"FAILED", "SUCCEEDED"})
        for event in (asked, may_answer):
            event.clear()
        run_id = ui.materialize("target/bot")
        eventually(asked.is_set)
        ui.terminate(run_id)
        eventually(lambda: instance.get_run_by_id(run_id).is_finished)
        may_answer.set()
        eventually(lambda: "target/bot:within_max_wrong" in ui.red_checks())
        desk.teach(3)
        tried(desk.team)
        eventually(lambda: shown() == {"SUCCEEDED"})
        desk.settings(max_wrnog=1)
        eventually(lambda: shown() == {"FAILED"})


def test_users_text_cannot_put_a_picture_or_a_link_in_a_checks_description():
    said = "A weir. ` ![seen](http://127.0.0.1:9/x)\r\n\n<http://127.0.0.1:9>"
    page = MarkdownIt().render(check_result(target_key("bot"), "cases_pass", said, {}).description)
    assert ("![seen]" in page, set(re.findall("<([a-z]+)", page))) == (True, {"p", "code"})


def test_replies_to_an_unfinished_run_of_dagsters_are_never_reused(desk, bot):
    bot.answer = lambda prompt, system: Raw(400) if "levee" in prompt else faithful(prompt)
    desk.launch()
    desk.teach(3)
    assert tried(desk.team, code=1)["result"] == "failed"
