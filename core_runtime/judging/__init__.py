"""Cuts a text into claims, and judges each against sources by proof, quotation or close paraphrase."""
