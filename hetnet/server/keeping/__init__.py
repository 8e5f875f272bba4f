"""Keeping what is served up to date: work in the background, and the swap of its result."""
