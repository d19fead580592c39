"""How gates and lanes get their results: from an earlier run, from this process, or from a cluster."""
