"""The index of senses, facts and hierarchy."""
