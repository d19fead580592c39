"""Evaluating an outside assistant: cases made from the packs, the scoring of free text, and the gate."""
