"""`python -m core_pipelines.cli`."""

from core_pipelines.cli import main

# A Dask worker is spawned, and imports this module under another name.
if __name__ == "__main__":
    main()
