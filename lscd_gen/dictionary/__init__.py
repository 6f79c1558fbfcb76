"""Reading a user's dictionary and matching usages to its senses."""
