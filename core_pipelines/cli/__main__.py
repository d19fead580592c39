"""`python -m core_pipelines.cli`."""

from core_pipelines.cli import main

main()
