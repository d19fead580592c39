"""`core token`."""

from enum import StrEnum
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo, echo_json
from core_runtime.errors import InputError


class TokenAction(StrEnum):
    LIST = "list"
    ADD = "add"
    REVOKE = "revoke"


class RoleOption(StrEnum):
    ASK = "ask"
    REVIEW = "review"


def token(
    context: typer.Context,
    action: Annotated[TokenAction, typer.Argument(metavar="[list|add|revoke]", show_default=False)] = TokenAction.LIST,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Who holds it. Decisions carry this.")] = None,
    role: Annotated[RoleOption | None, typer.Option(help="What a new token may do.")] = None,
    as_json: AsJson = False,
) -> None:
    """List, add or revoke the server's named tokens.

    Once a token has been added, the server needs one. A change holds at once, with no restart.
    """
    from core_runtime.serving.tokens import TokenFile, tokens_path

    if (action is TokenAction.LIST) != (name is None) or (action is TokenAction.ADD) != (role is not None):
        raise InputError(
            "Write `core token list`, `core token add NAME --role ask|review` or `core token revoke NAME`."
        )
    tokens = TokenFile(tokens_path(workspace_of(context)))
    if name is None:
        listed = tokens.listed()
        if as_json:
            echo_json([one.model_dump(mode="json", exclude={"sha256"}) for one in listed])
            return
        for one in listed:
            revoked = f", revoked {one.revoked_at:%Y-%m-%d}" if one.revoked_at else ""
            echo(f"{one.name}  {one.role}; added {one.created_at:%Y-%m-%d}{revoked}")
        if not listed:
            echo("There is no token. Add one with `core token add NAME --role ask|review`.")
        return
    if role:
        changed, secret = tokens.add(name, "ask" if role is RoleOption.ASK else "review")
        shown, lines = {"token": secret}, [f"The token of {name}, who may {role}. It is shown only this once:", secret]
    else:
        changed, shown, lines = tokens.revoke(name), {}, [f"Revoked the token of {name}."]
    if as_json:
        echo_json(changed.model_dump(mode="json", exclude={"sha256"}) | shown)
    else:
        echo(*lines)
