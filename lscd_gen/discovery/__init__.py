"""Vocabulary screening, and search for the words that express a meaning."""
