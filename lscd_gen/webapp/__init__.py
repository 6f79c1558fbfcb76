"""The workbench: a local web application for exploring, extending and correcting an analysis."""
