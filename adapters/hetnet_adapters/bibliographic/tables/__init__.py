"""Exports that are tables, and tables written back with their predictions."""
