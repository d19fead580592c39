"""Questions that a model drafts for a golden sheet."""
