"""The files of a release, and opening one read-only."""
