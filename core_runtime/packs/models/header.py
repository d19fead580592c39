"""The fields that every pack has."""

from typing import Annotated

from pydantic import Field, StrictInt

from core_runtime.workspace.validation import Model, PackId, Text


class Header(Model):
    """What every pack has."""

    pack_id: PackId = Field(description="Lower-case letters, digits and underscores; the name of the file or folder.")
    version: Annotated[StrictInt, Field(ge=0, lt=2**53)] | Text = Field(description="Your own version number or label.")
    description: str = ""
    schema_version: Annotated[StrictInt, Field(ge=1, le=1)] | Annotated[str, Field(pattern=r"^1(\.\d+)*$")] = 1
    provenance: str = Field(default="", description="Who or what wrote the pack.")
