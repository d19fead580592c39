"""Makes a knowledge pack from a glossary in an outside format."""

from core_runtime.importing.importer import import_glossary
from core_runtime.importing.report import ImportReport

__all__ = ["ImportReport", "import_glossary"]
