"""Gates and mastery reports."""
