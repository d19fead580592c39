"""What `core ask` and `core chat` share: the flags that mount packs, and how a response is shown."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from core_pipelines.cli.options import pulled_workspace, workspace_of
from core_pipelines.cli.output import echo, printable
from core_runtime import ChatResponse, ChatRuntime, RuntimeConfig
from core_runtime.assistant.expression.output_language import OutputLanguage

IdentityOption = Annotated[str | None, typer.Option(metavar="PACK", help="The identity: how weak claims are hedged.")]
RegisterOption = Annotated[str | None, typer.Option(metavar="PACK", help="The register: how answers are worded.")]
LensOption = Annotated[str | None, typer.Option(metavar="PACK", help="The anchor lens: a vocabulary tradition.")]
StyleOption = Annotated[
    str | None, typer.Option(metavar="PACK", help="The rhetorical style: how claims are supported.")
]
EthicsOption = Annotated[str | None, typer.Option(metavar="PACK", help="The ethics pack: what is refused or hedged.")]
LanguageOption = Annotated[
    OutputLanguage,
    typer.Option(help="Also say is-a facts in Koine Greek (grc) or Biblical Hebrew (he), with that language's --lens."),
]
DraftOption = Annotated[bool, typer.Option("--draft", help="Serve the unratified working packs, and say so.")]
ExplainOption = Annotated[
    bool, typer.Option("--explain", help="Show the evidence, the scores and why each arm declined.")
]


def open_runtime(
    context: typer.Context,
    identity: str | None,
    register: str | None,
    lens: str | None,
    style: str | None,
    ethics: str | None,
    output_language: OutputLanguage,
    draft: bool,
) -> ChatRuntime:
    config = RuntimeConfig(
        identity_pack_id=identity,
        register_pack_id=register,
        anchor_lens_id=lens,
        rhetorical_style_id=style,
        ethics_pack_id=ethics,
        output_language=output_language,
        draft=draft,
    )
    return ChatRuntime.open(
        (workspace_of(context) if draft else pulled_workspace(context, or_cached=True)).root, config
    )


def show_response(response: ChatResponse, explain: bool) -> None:
    """The answer alone goes to standard output, so that it can be piped. A refusal is followed by its first offer."""
    echo(*response.notices, response.surface)
    for offer in response.offers[:1]:
        echo("", f"Search result 1, not an answer: {offer.title}", *offer.text.split("\n"), f"Source: {offer.source}")
    if explain:
        echo("", *_explanation(response))
    elif sources := dict.fromkeys(row.source for row in response.evidence if row.pack_id):
        print(printable(f"Source: {'; '.join(sources)}"), file=sys.stderr)


def _explanation(response: ChatResponse) -> Iterator[str]:
    identity, ethics = response.verdicts.identity, response.verdicts.ethics
    crossed = [verdict.boundary_id for verdict in response.verdicts.safety if not verdict.upheld]
    standing = "authoritative" if identity.authoritative else "not authoritative"
    rows = {
        "intent": [response.intent.value],
        "verdict": [response.verdict.value] if response.verdict else [],
        "refusal": [f"{response.refusal.reason}, at {response.refusal.text[:80]!r}"] if response.refusal else [],
        "grounding": [f"{response.grounding_source} ({response.epistemic_state})"],
        "evidence": [f"{row.id}: {row.text[:100]!r}, from {row.source}" for row in response.evidence],
        "offers": [f"{offer.id}, from {offer.source}" for offer in response.offers],
        "assumptions": list(response.assumptions),
        "alignment": [f"{response.alignment:.3f} under {identity.pack_id}: {identity.band} band, {standing}"],
        "lowered by": list(identity.lowered_by),
        "safety": [f"crossed {', '.join(crossed)}" if crossed else "every boundary upheld"],
        "ethics": [f"{ethics.action}: {', '.join(ethics.fired)}"] if ethics.fired else [],
        "declined": [f"{stage.name}: {stage.detail}" for stage in response.pipeline_record.declined],
        "arm": [response.arm.value],
        "trace hash": [response.trace_hash],
    }
    for label, lines in rows.items():
        yield from (f"{'' if at else label:<12} {line}" for at, line in enumerate(lines))
