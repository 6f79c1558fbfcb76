"""Models that run behind an OpenAI-compatible HTTP server."""
