"""Atomic, locked writes, and loading and migration of saved analyses and corrections."""
