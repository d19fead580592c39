"""The live release as three tools of the Model Context Protocol."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from core_pipelines.reply_text import reply_text
from core_runtime import CoreError, Offer
from core_runtime.assistant.conversation.offers import search_results
from core_runtime.serving.service import CheckedText, Service

_INSTRUCTIONS = (
    "These tools answer from a team's ratified packs, with no model in between. Quote what they give, with its source. "
    "A refusal means that the packs do not say: tell the user so, and do not guess. Check a draft before you send it."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


class AskResult(BaseModel):
    """`reply` is the text to show. `offers` are search results, and never the answer."""

    reply: str
    surface: str
    refusal_reason: str | None
    verdict: str | None
    epistemic_state: str
    sources: list[Offer]
    offers: list[Offer]
    notices: list[str]
    conversation_id: str
    release: str


class FoundRows(BaseModel):
    results: list[Offer]
    release: str


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    try:
        yield
    except CoreError as error:
        raise ToolError(str(error)) from error


def create_server(service: Service) -> MCPServer:
    server: MCPServer = MCPServer(
        "core", instructions=_INSTRUCTIONS, version=version("core-platform"), log_level="WARNING"
    )

    @server.tool(annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False))
    def ask(prompt: str, conversation_id: str | None = None) -> AskResult:
        """Ask the packs a question. The reply is an answer with its sources, or a refusal with the closest passages.

        Pass on a reply's conversation_id to follow it up. A correction, as "No, a weir is ...", goes to a reviewer.
        """
        with _told_to_the_model():
            turn = service.turn(prompt, conversation_id)
        return AskResult.model_validate(turn.as_dict() | {"reply": reply_text(turn)})

    @server.tool(annotations=_READS)
    def search(query: str, limit: int = 5) -> FoundRows:
        """Find the entries and passages closest to a query, each in full with its source. They may not answer it."""
        now = service.follower.current()
        with _told_to_the_model():
            found = search_results(now.mounts.mount(), query, limit)
        return FoundRows(results=found, release=now.release.candidate)

    @server.tool(annotations=_READS)
    def check(text: str, sources: list[str] | None = None, question: str | None = None) -> CheckedText:
        """Judge each claim of a text as supported, contradicted or unsupported, by the packs or else by `sources`.

        Give the `question` that it answers. An unverified claim could not be judged, which is no sign that it is false.
        """
        with _told_to_the_model():
            return service.check(text, sources, question)

    return server
