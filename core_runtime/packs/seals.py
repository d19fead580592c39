"""Mastery reports, and sealed copies: what they hold and how they are verified."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from core_runtime.errors import InputError
from core_runtime.packs.canonical import digest, pretty
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import Family
from core_runtime.packs.loader import MANIFEST, REPORT_SUFFIX, SEAL_KEY, Pack, errors_of, load_pack
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.validation import Model, validate

RANKING = 1
"""The version of the scores that a threshold applies to. A change to how matches are scored must raise it."""
NOT_RUN = "not run"
_RESTORE = "Restore it, or edit the source under packs/ and run `core run`."


class GateResult(Model):
    name: str
    passed: bool
    measurement: str
    threshold: str

    @property
    def ran(self) -> bool:
        """A gate is not run, and so neither holds nor fails, when an earlier one leaves the pack unmountable."""
        return not self.measurement.startswith(NOT_RUN)


class Licence(Model):
    """Whether the converse of a relation may be served as an estimate."""

    relation: str
    licence: Literal["SERVE", "DENIED"]
    pairs: int
    misses: int
    lower_bound: float


class MatchLicence(Model):
    """Whether the closest match may be served as an answer, where its confidence is above `threshold`.

    Of the `counted` labels, `matched` are above it and `wrong` of those are wrong. `tried_before` labels were first
    tried on another version of the pack. `more_labels_needed` is None if more labels like these would never be enough.
    """

    licence: Literal["SERVE", "DENIED"]
    ranking: int
    max_wrong: float
    labels: int
    counted: int
    tried_before: int = Field(default=0, exclude_if=lambda labels: not labels)
    unanswerable: int
    thresholds_tried: int
    threshold: int
    matched: int
    wrong: int
    upper_bound: float
    more_labels_needed: int | None

    def describe(self) -> str:
        """What it grants and on what evidence, or what it would take."""
        limit, more = f"{self.max_wrong * 100:g}%", self.more_labels_needed
        counted = f"{self.counted:,} of its {self.labels:,} labels count" if self.labels else "it has no labels"
        if self.tried_before:
            counted += f" ({self.tried_before:,} were tried before an edit, and earn no more than they did then)"
        if self.licence == "SERVE":
            untested = "" if self.unanswerable else " No label lacks an answer, so such questions are not covered."
            return (
                f"licensed to match: {counted}, {self.matched:,} match and {self.wrong:,} of those are wrong, so at "
                f"most {limit} are wrong with 95% confidence.{untested}"
            )
        if more is None:
            return (
                f"offers only: {counted}, and even its surest matches are wrong too often for a limit of {limit}. "
                "Raise max_wrong, or add wordings or an encoder and then label new questions."
            )
        return f"offers only: {counted}, and a licence to match at {limit} needs at least {more:,} more."


class MasteryReport(Model):
    """What ratification found. It holds no clock and no digest of the library, so ratifying twice changes no byte.

    `plugin_gates` gives the digest of the plug-in source for each of a team's own gates. `warnings` fail nothing.
    """

    format_version: Literal[1] = 1
    pack_id: str
    family: str
    pack_source_sha256: str
    depends_on: dict[str, str]
    gates: tuple[GateResult, ...]
    plugin_gates: dict[str, str] = Field(default_factory=dict, exclude_if=lambda gates: not gates)
    licences: tuple[Licence, ...] = ()
    match_licence: MatchLicence | None = Field(default=None, exclude_if=lambda licence: licence is None)
    ratified: bool
    failure_reasons: tuple[str, ...]
    warnings: tuple[str, ...] = Field(default=(), exclude_if=lambda warnings: not warnings)
    conflicts: tuple[Conflict, ...] = Field(default=(), exclude_if=lambda conflicts: not conflicts)
    report_sha256: str = ""

    def self_sealed(self) -> "MasteryReport":
        return self.model_copy(update={"report_sha256": _report_digest(self.model_dump(mode="json"))})

    def vouched(self, pack: Pack) -> Pack:
        """The pack with the licences that this report grants, and its open conflicts."""
        granted = licensed(pack, self.licences, self.match_licence)
        return replace(granted, named_report=self.report_sha256, conflicts=self.conflicts)


def licensed(pack: Pack, licences: Iterable[Licence], match: MatchLicence | None = None) -> Pack:
    """The pack with the relations whose converse may be served, and the threshold above which a match may be."""
    relations = frozenset(one.relation for one in licences if one.licence == "SERVE")
    threshold = match.threshold if match and match.licence == "SERVE" and match.ranking == RANKING else None
    summary = match.describe() if match else ""
    return replace(pack, licensed_relations=relations, match_threshold=threshold, match_summary=summary)


def _report_digest(report: dict[str, Any]) -> str:
    return digest({key: value for key, value in report.items() if key != "report_sha256"})


def report_path(pack_path: Path) -> Path:
    """Where the report of a sealed file or folder stands."""
    if pack_path.suffix == ".json":
        return pack_path.with_name(pack_path.stem + REPORT_SUFFIX)
    return pack_path / (pack_path.name + REPORT_SUFFIX)


def sealed_files(pack: Pack, report: MasteryReport) -> dict[str, bytes]:
    """The files of a seal, by path within the family's folder. A failed pack leaves only its report."""
    home = Path(pack.path.name)
    files = {report_path(home).as_posix(): pretty(report.model_dump(mode="json"))}
    if not report.ratified:
        return files
    header = {**pack.header, SEAL_KEY: report.report_sha256}
    if home.suffix == ".json":
        return files | {home.name: pretty(header)}
    if pack.family.is_folder and not pack.family.row_files:
        files[f"{home}/{pack.family.name}.json"] = pretty(dict(pack.header))
        header = {key: header[key] for key in ("pack_id", "version", SEAL_KEY)}
    return (
        files | {f"{home}/{MANIFEST}": pretty(header)} | {f"{home}/{name}": rows for name, rows in pack.content.items()}
    )


def load_report(path: Path, family: Family) -> MasteryReport:
    """A report whose own digest holds."""
    with errors_of(family, tampered=True):
        if not path.is_file():
            raise InputError(f"{path}: the mastery report is missing, so the pack is unsealed. Run `core ratify`.")
        document = read_json(path)
        report = validate(MasteryReport, document)
        if _report_digest(document.value) != report.report_sha256:
            raise InputError(f"{path}: the report was edited: it does not match its report_sha256. {_RESTORE}")
        return report


def load_sealed(path: Path, family: Family) -> tuple[Pack, MasteryReport]:
    """A sealed pack and its report, with both digests recomputed."""
    report = load_report(report_path(path), family)
    with errors_of(family, tampered=True):
        if not report.ratified or not all(gate.passed for gate in report.gates):
            raise InputError(f"{path}: the pack failed ratification. Run `core ratify` to see why.")
        stored = load_pack(path, family, as_stored=True)
        pack = report.vouched(stored)
        if pack.digest != report.pack_source_sha256:
            # Stored bytes may differ in ways that are no edit, such as a byte-order mark.
            pack = report.vouched(_reread(path, family))
        if pack.digest != report.pack_source_sha256:
            raise InputError(f"{path}: the sealed pack was edited: it does not match its report. {_RESTORE}")
        if stored.named_report != report.report_sha256:
            raise InputError(f"{path}: the sealed pack names another report than the one beside it. {_RESTORE}")
        return pack, report


def _reread(path: Path, family: Family) -> Pack:
    try:
        return load_pack(path, family)
    except family.error as error:
        raise InputError(f"the sealed pack was edited: {error} {_RESTORE}") from error
