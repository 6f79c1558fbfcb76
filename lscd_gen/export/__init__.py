"""Tables and the file formats of other tools."""
