"""`core ask`."""

from typing import Annotated

import typer

from core_pipelines.cli.conversation import (
    DraftOption,
    EthicsOption,
    ExplainOption,
    IdentityOption,
    LanguageOption,
    LensOption,
    RegisterOption,
    StyleOption,
    open_runtime,
    show_response,
)
from core_pipelines.cli.options import AsJson
from core_pipelines.cli.output import echo_json


def ask(
    context: typer.Context,
    prompt: Annotated[str, typer.Argument(metavar="PROMPT", help="The question, in quotes.")],
    identity: IdentityOption = None,
    register: RegisterOption = None,
    lens: LensOption = None,
    style: StyleOption = None,
    ethics: EthicsOption = None,
    output_language: LanguageOption = "en",
    draft: DraftOption = False,
    explain: ExplainOption = False,
    as_json: AsJson = False,
) -> None:
    """Ask the live release one question."""
    response = open_runtime(context, identity, register, lens, style, ethics, output_language, draft).chat(prompt)
    if as_json:
        echo_json(response.as_dict())
    else:
        show_response(response, explain)
