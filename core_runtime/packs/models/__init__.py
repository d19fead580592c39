"""One model per family, with the rules that a pack must keep to load at all."""
