"""Compares weir with single-purpose programs, file to file."""
