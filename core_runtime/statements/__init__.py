"""What a sentence says and of what, and which statements of the packs disagree."""
