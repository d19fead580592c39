"""What differs between two sets of packs, answer by answer: choose the sides, compare, then explain."""
