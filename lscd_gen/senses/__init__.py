"""Clustering vectors and judgments into senses, and describing each sense."""
