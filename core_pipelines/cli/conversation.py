"""What `core ask` and `core chat` share: the flags that mount packs, and how a response is shown."""

import sys
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from core_pipelines.cli.options import pulled_workspace, workspace_of
from core_pipelines.cli.output import echo, printable
from core_pipelines.reply_text import reply_text
from core_runtime import ChatResponse, ChatRuntime, RuntimeConfig
from core_runtime.assistant.expression.output_language import OutputLanguage

_Command = Callable[..., None]


def _pack(flag: str, about: str) -> object:
    return Annotated[str | None, typer.Option(flag, metavar="PACK", help=about)]


_LANGUAGE = "Also say is-a facts in Koine Greek (grc) or Biblical Hebrew (he), with that language's --lens."
_FLAGS = {
    "identity_pack_id": _pack("--identity", "The identity: how weak claims are hedged."),
    "register_pack_id": _pack("--register", "The register: how answers are worded."),
    "anchor_lens_id": _pack("--lens", "The anchor lens: a vocabulary tradition."),
    "rhetorical_style_id": _pack("--style", "The rhetorical style: how claims are supported."),
    "ethics_pack_id": _pack("--ethics", "The ethics pack: what is refused or hedged."),
    "output_language": Annotated[OutputLanguage, typer.Option(help=_LANGUAGE)],
    "draft": Annotated[bool, typer.Option("--draft", help="Serve the unratified working packs, and say so.")],
}
ExplainFlag = Annotated[
    bool, typer.Option("--explain", help="Show the evidence, the scores and why each arm declined.")
]


def mounting(*fields: str) -> Callable[[_Command], _Command]:
    """Give a command the flags for these fields of its `config`, or for all, in place of that parameter."""
    flags = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(RuntimeConfig(), name), annotation=_FLAGS[name])
        for name in _FLAGS
        if name in fields or not fields
    ]

    def with_flags(command: _Command) -> _Command:
        @wraps(command)
        def call(**given: Any) -> None:
            command(config=RuntimeConfig(**{one.name: given.pop(one.name) for one in flags}), **given)

        own = signature(command).parameters.values()
        taken = [each for one in own for each in (flags if one.name == "config" else [one])]
        call.__annotations__ = {one.name: one.annotation for one in taken}
        vars(call)["__signature__"] = Signature([one.replace(kind=Parameter.KEYWORD_ONLY) for one in taken])
        return call

    return with_flags


def open_runtime(context: typer.Context, config: RuntimeConfig) -> ChatRuntime:
    workspace = workspace_of(context) if config.draft else pulled_workspace(context, or_cached=True)
    return ChatRuntime.open(workspace.root, config)


def show_response(response: ChatResponse, explain: bool) -> None:
    """An answer's sources go to standard error, so that the answer can be piped."""
    echo(*reply_text(response).split("\n"))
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
