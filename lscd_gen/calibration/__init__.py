"""Fits, validates and loads profiles."""
