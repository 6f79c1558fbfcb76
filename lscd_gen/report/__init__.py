"""The HTML report and its wording."""
