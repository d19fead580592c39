"""The base of every file model, and validation errors that name the line and the fix."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from pydantic_core import ErrorDetails

from core_runtime.errors import InputError, NewerFormatError, nearest
from core_runtime.workspace.json_files import FieldPath, JsonDocument
from core_runtime.workspace.redaction import without_urls

PACK_ID = r"^[a-z0-9_]{1,64}$"
PackId = Annotated[str, StringConstraints(pattern=PACK_ID)]
Text = Annotated[str, StringConstraints(pattern=r"\S")]
Fraction = Annotated[float, Field(ge=0, le=1, strict=True)]

_FIXES = {
    "bool_type": "Write true or false, without quotes.",
    "dict_type": "Write an object, in braces.",
    "float_type": "Write a number, without quotes.",
    "int_type": "Write a whole number, without quotes.",
    "model_type": "Write an object, in braces.",
    "string_type": "Write text, in double quotes.",
    "tuple_type": "Write a list, in square brackets.",
}


class Model(BaseModel):
    """An immutable model that rejects unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False, use_attribute_docstrings=False
    )


ModelT = TypeVar("ModelT", bound=BaseModel)


def validate(model: type[ModelT], document: JsonDocument) -> ModelT:
    return validate_at(model, document.value, document.place)


def validate_at(model: type[ModelT], value: Any, place: Callable[[FieldPath], str]) -> ModelT:
    """`value` as a `model`, or an error with one line for each mistake."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        for details in error.errors():
            versioned = details["type"] == "literal_error" and details["loc"][-1:] == ("format_version",)
            if versioned and isinstance(details["input"], int) and details["input"] > 1:
                raise NewerFormatError(place(details["loc"]), details["input"]) from None
        mistakes: dict[FieldPath, str] = {}
        for details in sorted(error.errors(), key=lambda details: details["type"] != "extra_forbidden"):
            field = _field_path(details, value)
            mistakes.setdefault(field, f"{place(field)}: {_explain(model, details, field)}")
        raise InputError("\n".join(list(mistakes.values())[:10])) from None


def _field_path(details: ErrorDetails, value: Any) -> FieldPath:
    """An error's location without the names that Pydantic gives to the branches of a union."""
    field: list[str | int] = []
    for step in details["loc"]:
        if (isinstance(value, dict) and step in value) or (
            isinstance(value, list) and isinstance(step, int) and step < len(value)
        ):
            value = value[step]  # type: ignore[index]
            field.append(step)
    return (*field, details["loc"][-1]) if details["type"] == "missing" else tuple(field)


def _explain(model: type[BaseModel], details: ErrorDetails, field: FieldPath) -> str:
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in field).lstrip(".")
    kind, given = details["type"], details["input"]
    if kind == "extra_forbidden":
        return f"unknown key '{name}'. {nearest(str(field[-1]), _keys_at(model, field[:-1]))}"
    if kind == "missing":
        return f"'{name}' is missing. Add it."
    if kind == "value_error":
        return f"{name + ': ' if name else ''}{details['ctx']['error']}"
    if name == "schema_version":
        return f"schema_version is {given!r}, and this version of CORE reads 1. Upgrade CORE, or set it to 1."
    if kind == "string_pattern_mismatch" and details["ctx"]["pattern"] == r"\S":
        return f"'{name}' is blank. Fill it in or remove it."
    shown = without_urls(repr(given))
    shown = shown if len(shown) <= 60 else shown[:60] + "..."
    return f"{repr(name) if name else 'this'} cannot be {shown}. {_FIXES.get(kind, details['msg'] + '.')}"


def _keys_at(model: type[BaseModel], field: FieldPath) -> list[str]:
    for step in field:
        if isinstance(step, str) and step in model.model_fields:
            model = next(_models_in(model.model_fields[step].annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
