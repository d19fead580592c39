"""Text to a typed question, statement or argument, or a refusal."""
