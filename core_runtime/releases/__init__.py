"""From working packs to the live release: candidate, evidence, ledger and promotion."""
