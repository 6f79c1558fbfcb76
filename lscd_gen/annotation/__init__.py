"""Converts usages to prompts, model features and pair scores."""
