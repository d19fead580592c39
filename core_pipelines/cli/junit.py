"""The evaluation of any target, as JUnit XML."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from core_runtime.evaluation.case import LOG
from core_runtime.evaluation.outcomes import CaseResult, InvariantResult
from core_runtime.evaluation.outside.causes import Retrieval, why_lines
from core_runtime.evaluation.outside.gate import pass_rates
from core_runtime.lifecycle.evaluation import Evaluation

if TYPE_CHECKING:
    from core_runtime.importing.reimport import StalePack

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Skipped(NamedTuple):
    why: str


_Tests = list[tuple[str, str | _Skipped]]
_NOT_APPLICABLE = _Skipped("the workspace has no pack of this kind")


def finished(found: Evaluation, stale: Sequence["StalePack"] = ()) -> bytes:
    """A test for each pack, each lane's cases as a whole, each failing case and each invariant.

    An outside target's gate judges the whole run, so it has a test for each check and each case. A case that was not
    always correct fails if the run failed for such cases, and is otherwise skipped.
    """
    if found.calls:
        verdict, name = found.calls.verdict, found.calls.target.name
        suites = {name: list(map(_check, verdict.checks))}
        for one, passes, repeats in pass_rates(verdict.answers):
            fault = f"{one.outcome}, {passes} of {repeats} correct: {_fault(one)}"
            result = "" if one.outcome == "correct" else fault if verdict.blames(one) else _Skipped(fault)
            suites.setdefault(f"{name}.{one.lane}", []).append((one.case_id, result))
        return _document(suites, {name: "\n".join(Retrieval.of(verdict.answers).lines)})
    packs: _Tests = [
        (f"{one.report.family}/{one.pack.id}", "\n".join(one.report.failure_reasons)) for one in found.ratifications
    ]
    packs += [(f"the source of knowledge/{one.pack_id}", one.message) for one in stale]
    suites = {"packs": [*packs, *((f"{one.family.name}/{one.pack_id}", one.fault) for one in found.malformed)]}
    for lane in found.lanes:
        # No lane has a space in its name, so this cannot take another suite's place.
        suites[f"lane {lane.lane}" if lane.lane in suites else lane.lane] = [
            ("cases", _NOT_APPLICABLE if lane.status == "not_applicable" else "\n".join(lane.case_reasons)),
            *((case.case_id, _fault(case)) for case in lane.failures),
            *map(_check, lane.invariants),
        ]
    return _document(suites, {})


def _fault(case: CaseResult) -> str:
    said = f"{case.detail}\nasked: {case.prompt}\ngot: {case.surface}"
    said = "a log's text is kept out of this file. Read it in `core report`." if case.lane == LOG else said
    return "\n".join((said, *why_lines(case)))


def _check(one: InvariantResult) -> tuple[str, str | _Skipped]:
    return one.invariant, _NOT_APPLICABLE if one.status == "not_applicable" else one.counterexample or ""


def unfinished() -> bytes:
    return _document({"run": [("finished", "The run stopped before its results. See its error output.")]}, {})


def _document(suites: dict[str, _Tests], notes: dict[str, str]) -> bytes:
    """Each test is a name and a fault, which is empty if it passed. `notes` are the output of some suites."""
    root = ElementTree.Element("testsuites", name="core")
    for name, tests in suites.items():
        skipped = sum(isinstance(fault, _Skipped) for _, fault in tests)
        failures = sum(bool(fault) for _, fault in tests) - skipped
        counts = {"tests": len(tests), "failures": failures, "errors": 0, "skipped": skipped}
        suite = ElementTree.SubElement(root, "testsuite", {key: str(count) for key, count in counts.items()}, name=name)
        for test, fault in tests:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_NOT_XML.sub("\ufffd", test))
            if isinstance(fault, _Skipped):
                ElementTree.SubElement(case, "skipped", message=_NOT_XML.sub("\ufffd", fault.why))
            elif text := _NOT_XML.sub("\ufffd", fault):
                ElementTree.SubElement(case, "failure", message=text.partition("\n")[0]).text = text
        if note := notes.get(name):
            ElementTree.SubElement(suite, "system-out").text = note
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document
