"""The public functions, one module each, and the classes that users hold."""
