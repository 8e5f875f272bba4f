"""Deciding which records, authors, venues, headings and references are one and the same."""
