"""Spark's side of a large graph: its executors hold the tables and blocks, and work on them."""
