"""Reads documents and pages of questions: each format gives blocks, and one step cuts them into sections."""
