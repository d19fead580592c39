"""Scores the strength of an answer's evidence (its alignment), using versors of the geometric algebra Cl(4,1)."""
