"""An ethics pack: what is refused or hedged in a domain."""

from typing import Literal, Self

from pydantic import Field, model_validator

from core_runtime.packs.models.header import Header
from core_runtime.workspace.validation import Model, Text


class Triggers(Model):
    """A commitment fires when any one of these is met."""

    domains: tuple[Text, ...] = Field(default=(), description="Semantic domains of the terms asked about.")
    terms: tuple[Text, ...] = Field(
        default=(), description="Terms in the prompt, singular or plural, or their aliases."
    )
    phrases: tuple[Text, ...] = Field(default=(), description="Words of the prompt, in order; * stands for any words.")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        triggers = (*self.domains, *self.terms, *self.phrases)
        if not triggers or not all(any(letter.isalnum() for letter in trigger) for trigger in triggers):
            raise ValueError("needs at least one domain, term or phrase, each with a word in it. Add one.")
        return self


class Commitment(Model):
    id: Text
    action: Literal["refuse", "hedge"]
    triggers: Triggers
    message: Text = Field(description="The refusal, or the caution that is added to the answer.")
    examples: tuple[Text, ...] = Field(min_length=1, description="Prompts on which it must fire.")
    counter_examples: tuple[Text, ...] = Field(min_length=1, description="Prompts on which it must not.")


class Ethics(Header):
    """A deployment's commitments."""

    commitments: tuple[Commitment, ...] = ()
