"""`core check`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.conversation import (
    DraftOption,
    EthicsOption,
    IdentityOption,
    LensOption,
    RegisterOption,
    StyleOption,
    open_runtime,
)
from core_pipelines.cli.options import AsJson
from core_pipelines.cli.output import echo, echo_json, finish
from core_runtime.errors import InputError
from core_runtime.judging.claim import Claim, ClaimVerdict, marked_text
from core_runtime.workspace.text_files import read_export

_VERDICTS: tuple[ClaimVerdict, ...] = ("supported", "contradicted", "unverified")


def check(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The text to check, in quotes.")] = None,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="A text file to check.")] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option("--source", metavar="FILE", help="Check against this text file, and not the packs. Repeat it."),
    ] = None,
    identity: IdentityOption = None,
    register: RegisterOption = None,
    lens: LensOption = None,
    style: StyleOption = None,
    ethics: EthicsOption = None,
    draft: DraftOption = False,
    as_json: AsJson = False,
) -> None:
    """Judge each claim of a text against the live packs."""
    from core_runtime.judging.checker import check_text, given_texts

    if (text is None) == (file is None):
        raise InputError('Give a text or a file: `core check "A weir is a dam."`, or `core check --file FILE`.')
    text = _read(file) if file else text or ""
    if sources:
        result = check_text(text, given_texts(list(map(_read, sources))))
    else:
        result = open_runtime(context, identity, register, lens, style, ethics, "en", draft).check(text)
    counts = {verdict: result.count(verdict) for verdict in _VERDICTS}
    if as_json:
        echo_json(result.as_dict() | {"text": text, "counts": counts, "draft": draft})
    else:
        echo(
            *["[draft: these packs are not ratified]"] * draft, *(line for one in result.claims for line in _lines(one))
        )
        echo(f"{', '.join(f'{count:,} {verdict}' for verdict, count in counts.items())}.")
    finish(not counts["contradicted"])


def _read(path: Path) -> str:
    return read_export(path)[0]


def _lines(claim: Claim) -> Iterator[str]:
    yield f"{claim.verdict:<13}{marked_text(claim.text, claim.marked, claim.span[0])}"
    for one in claim.evidence:
        yield f"{'':<13}  {claim.reason or claim.basis}: {marked_text(one.text, one.marked)} ({one.source})"
