"""A project's records as columns, so that searching, filtering and counting take no time."""
