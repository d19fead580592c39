"""How text is read, everywhere: sentences, tokens and contractions, negation, and values."""
