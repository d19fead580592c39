"""English word forms and word classes, shared by the reader and the realizer."""
