"""`core check`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, get_args

import typer

from core_pipelines.cli.conversation import mounting, open_runtime
from core_pipelines.cli.options import AsJson, workspace_if_any
from core_pipelines.cli.output import finish, show
from core_runtime import RuntimeConfig
from core_runtime.errors import InputError
from core_runtime.judging.claim import Claim, ClaimVerdict
from core_runtime.packs.families import AXES
from core_runtime.text.sentences import marked_text
from core_runtime.workspace.text_files import read_export

_VERDICTS: tuple[ClaimVerdict, ...] = get_args(ClaimVerdict)
_RESULTS = {True: "Faithful", False: "Not faithful", None: "Undecided"}


@mounting(*AXES, "draft")
def check(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The text to check, in quotes.")] = None,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="A text file to check.")] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option("--source", metavar="FILE", help="Check against this text file, and not the packs. Repeat it."),
    ] = None,
    question: Annotated[str | None, typer.Option(metavar="TEXT", help="The question that the text answers.")] = None,
    *,
    config: RuntimeConfig,
    as_json: AsJson = False,
) -> None:
    """Judge each claim of a text against the live packs."""
    from core_runtime.judging.disputed import DISPUTED
    from core_runtime.judging.judges import INSTALL, open_judge
    from core_runtime.judging.rules import given_texts
    from core_runtime.judging.verdicts import RULES, check_text

    if (text is None) == (file is None):
        raise InputError('Give a text or a file: `core check "A weir is a dam."`, or `core check --file FILE`.')
    text = read_export(file)[0] if file else text or ""
    if sources:
        given = given_texts([read_export(path)[0] for path in sources])
        result = check_text(text, given, open_judge(workspace_if_any(context)), question)
    else:
        result = open_runtime(context, config).check(text, None, question)
    counts = {verdict: result.count(verdict) for verdict in _VERDICTS}
    lines = ["[draft: these packs are not ratified]"] * config.draft
    lines += (line for one in result.claims for line in _lines(one))
    lines.append(f"{', '.join(f'{count:,} {verdict}' for verdict, count in counts.items())}.")
    lines.append(f"{_RESULTS[result.faithful]}, judged by {result.judge}.")
    if result.faithful is None:
        is_disputed = any(one.reason.startswith(DISPUTED) for one in result.claims)
        lines += ["`core conflicts` lists what to mend."] if is_disputed else [INSTALL] * (result.judge == RULES)
    show(result.as_dict() | {"text": text, "counts": counts, "draft": config.draft}, lines, as_json=as_json)
    finish(bool(result.faithful))


def _lines(claim: Claim) -> Iterator[str]:
    yield f"{claim.verdict:<13}{marked_text(claim.text, claim.marked, claim.span[0])}"
    if claim.reason and not claim.evidence:
        yield f"{'':<13}  {claim.reason}"
    for one in claim.evidence:
        yield f"{'':<13}  {claim.reason or claim.basis}: {marked_text(one.text, one.marked)} ({one.source})"
