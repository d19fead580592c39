"""The one client of a model or assistant behind an endpoint, for targets and the judge alike."""
