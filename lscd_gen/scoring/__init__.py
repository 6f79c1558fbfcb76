"""Graded change by the field's standard methods, from a word's usages or from corpus counts."""
