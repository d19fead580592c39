"""What askers thought of their answers: one line for each opinion, with no text."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, StrictBool, ValidationError

from core_runtime.serving.journal import LineFile
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import Model


class Rating(Model):
    format_version: Literal[1] = 1
    turn_id: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    at: AwareDatetime
    helpful: StrictBool


def feedback_path(workspace: Workspace) -> Path:
    return workspace.state / "feedback.jsonl"


def give_feedback(path: Path, turn_id: str, helpful: bool) -> None:
    rating = Rating(turn_id=turn_id, at=datetime.now(UTC), helpful=helpful)
    LineFile(path).write(rating.model_dump_json().encode() + b"\n")


def read_feedback(path: Path) -> tuple[dict[str, bool], list[str]]:
    """Whether each turn helped, by the latest opinion of it, and a message for each line that cannot be read."""
    ratings, faults = [], []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else (), start=1):
        try:
            ratings += [Rating.model_validate_json(line)] if line.strip() else []
        except ValidationError:
            faults.append(f"{path}:{number}: is no line of feedback, and is skipped. Restore or remove the line.")
    return {one.turn_id: one.helpful for one in sorted(ratings, key=lambda one: one.at)}, faults
