"""Finds the entries and passages closest to a freely worded prompt. It chooses what to quote, and writes nothing."""
