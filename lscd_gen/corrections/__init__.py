"""The log of a user's corrections: merging it, saving it and replaying it on an analysis."""
