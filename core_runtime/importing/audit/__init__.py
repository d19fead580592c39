"""Compares a source's words with its pack's. It shares no code with the readers, so it does not share their faults."""
