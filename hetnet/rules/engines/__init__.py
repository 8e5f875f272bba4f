"""The engines that run a program's SQL."""

from hetnet.core.errors import InputError, unknown_name
from hetnet.rules.engines.base import Engine
from hetnet.rules.engines.duck import DuckDB
from hetnet.rules.engines.spark import Spark


def engine_named(name: str, master: str | None = None, memory: str | None = None) -> Engine:
    if name == "spark":
        return Spark(master=master, memory=memory)
    if name != "duckdb":
        raise unknown_name("engine", name, ["duckdb", "spark"])
    if master:
        raise InputError("--master names a Spark cluster", cure="Add --engine spark.")
    return DuckDB(memory=memory)
