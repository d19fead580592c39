"""All that a person decides: proposals, gaps and labels."""
