"""The runtime that answers from packs: all the code that can change an answer."""
