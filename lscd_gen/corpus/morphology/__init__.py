"""Inflection, historical spelling and disambiguation of word forms, by language."""
