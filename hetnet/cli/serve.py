"""hetnet serve"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from hetnet.cli.command import option
from hetnet.cli.options import ModelFile
from hetnet.cli.review.options import Scope
from hetnet.core.errors import import_extra
from hetnet.core.notices import notice
from hetnet.server.settings import QueryLimits, Settings


@dataclass
class Access:
    """Access."""

    host: str = option("ADDRESS", "Where to listen; any but loopback needs a token.", Settings.host)
    port: int = option("N", "0 picks a free one.", 8000, min=0, max=65535)
    token: str | None = option("SECRET", "What every client must send.", envvar="HETNET_TOKEN")
    allow_host: list[str] | None = option("NAME", "Another name of this server.")
    allow_origin: list[str] | None = option("URL", "A site whose pages may call this server.")
    allow_learn: bool = option(
        "--allow-learn", "Let Annif's learn write to the decision log.", False
    )


@dataclass
class Queries:
    """Limits of SPARQL."""

    query_seconds: float = option(
        "S", "The time that a SPARQL query may take.", QueryLimits.seconds, min=0.01
    )
    query_memory: int = option("MB", "The memory that it may take.", QueryLimits.megabytes, min=1)
    query_rows: int = option("N", "The rows that it may return.", QueryLimits.rows, min=1)
    query_workers: int = option("N", "How many run at once.", QueryLimits.workers, min=1)


def serve(
    model_file: ModelFile,
    scope: Scope,
    access: Access,
    queries: Queries,
    project: str | None = option("ID", "The project in Annif's API; by default the model's name."),
) -> None:
    """Serve a review page, a SPARQL endpoint and Annif's API.

    \b
    Example:
      hetnet serve library.hetnet --port 8000
    """
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "serve")
    from hetnet.server.app import create_app
    from hetnet.server.listening import address, listen, run

    settings = Settings(
        project=re.sub(r"[^\w.-]+", "-", project or model_file.stem),
        host=access.host,
        token=access.token,
        allow_hosts=tuple(access.allow_host or ()),
        allow_origins=tuple(origin.rstrip("/").lower() for origin in access.allow_origin or ()),
        allow_learn=access.allow_learn,
        query_limits=QueryLimits(*vars(queries).values()),
    )
    with (
        listen(access.host, access.port) as listener,
        scope.review(model_file, writing=True, serving=True) as review,
    ):
        trained = datetime.fromtimestamp(model_file.stat().st_mtime, UTC)
        application = create_app(review, settings, trained=trained)
        url = address(listener, settings)
        print(f"Review page  {url}")
        print(f"SPARQL       {url}sparql")
        print(f"Annif API    {url}v1/ (project {settings.project})")
        print(f"OpenAPI      {url}openapi.json", flush=True)
        notice(f"Decisions go to {review.log.path}. Press Ctrl-C to stop.")
        run(application, listener)
