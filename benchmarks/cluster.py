"""A Spark cluster on this machine, whose executors are processes of their own. For tests too."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pyspark
from pyspark import SparkContext
from pyspark.sql import SparkSession

# Without an appender, Spark would put its own settings in the place of these.
_NO_LOG = """
rootLogger.level = off
rootLogger.appenderRef.own.ref = own
appender.own.type = Console
appender.own.name = own
"""


@contextmanager
def local_cluster(folder: Path, settings: dict[str, str]) -> Iterator[SparkSession]:
    """Two executors of one core and 1 GiB, on the loopback address, with all files in `folder`."""
    home, scratch = folder / "home", folder / "scratch"
    for own in (home / "conf", scratch):
        own.mkdir(parents=True)
    (home / "conf" / "log4j2.properties").write_text(_NO_LOG)
    # Workers write their logs into Spark's home.
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).with_name(name))
    environment = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_DIRS": str(scratch),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    # An executor that is killed leaves the libraries that it has unpacked.
    quiet["spark.executor.extraJavaOptions"] = f"-Djava.io.tmpdir={scratch}"
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    _end_java()
    with patch.dict(os.environ, environment):
        session = builder.config(map=quiet | settings).getOrCreate()
    try:
        yield session
    finally:
        session.stop()
        _end_java()


def _end_java() -> None:
    """Java outlasts a session, and would keep its environment for the next."""
    if gateway := SparkContext._gateway:
        gateway.shutdown()
        gateway.proc.stdin.close()
        gateway.proc.wait()
        SparkContext._gateway = SparkContext._jvm = None
