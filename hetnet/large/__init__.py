"""Training and labelling on a graph that is too large to hold, on DuckDB or Spark."""
