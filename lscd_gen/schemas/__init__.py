"""The data that passes between the stages and is saved in an analysis."""
