"""hetnet serve"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from hetnet.cli.options import EntitiesFile, Input, ModelFile, grouped, listed_entities
from hetnet.errors import import_extra
from hetnet.reporting import notice
from hetnet.server.settings import QueryLimits, Settings

app = typer.Typer()


@dataclass
class Access:
    """Who may use the server, and for what."""

    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen; any but loopback needs a token.")
    ] = Settings.host
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000
    token: Annotated[
        str | None,
        Option(metavar="SECRET", envvar="HETNET_TOKEN", help="What every client must send."),
    ] = None
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name of this server.")
    ] = None
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A site whose pages may call this server.")
    ] = None
    allow_learn: Annotated[
        bool, Option("--allow-learn", help="Let Annif's learn write to the decision log.")
    ] = False


@dataclass
class Queries:
    """The limits of SPARQL."""

    query_seconds: Annotated[
        float, Option(metavar="S", min=0.01, help="The time that a SPARQL query may take.")
    ] = QueryLimits.seconds
    query_memory: Annotated[
        int, Option(metavar="MB", min=1, help="The memory that it may take.")
    ] = QueryLimits.megabytes
    query_rows: Annotated[int, Option(metavar="N", min=1, help="The rows that it may return.")] = (
        QueryLimits.rows
    )
    query_workers: Annotated[int, Option(metavar="N", min=1, help="How many run at once.")] = (
        QueryLimits.workers
    )


@app.command()
@grouped
def serve(
    model_file: ModelFile,
    access: Access,
    queries: Queries,
    reading: Input,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Records to review, if not the model's own."),
    ] = None,
    entities: EntitiesFile = None,
    log: Annotated[
        Path | None,
        Option(metavar="FILE", help="The decision log; by default MODEL.decisions.sqlite."),
    ] = None,
    project: Annotated[
        str | None,
        Option(metavar="ID", help="The project in Annif's API; by default the model's name."),
    ] = None,
) -> None:
    """Serve a review page, a SPARQL endpoint and Annif's API.

    \b
    Example:
      hetnet serve library.hetnet --port 8000
    """
    for module in ("fastapi", "uvicorn", "psutil"):
        import_extra(module, "serve")
    from hetnet.formats import load
    from hetnet.models import entities_for, load_model
    from hetnet.models.newcomers import read_options_for
    from hetnet.review import DecisionLog, Review, log_beside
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
    with listen(access.host, access.port) as listener:
        model, X = load_model(model_file), None
        trained = datetime.fromtimestamp(model_file.stat().st_mtime, UTC)
        if files or entities:
            options = reading.options(**read_options_for(model))
            graph = load(*files, **options) if files else model.training_.graph.whole
            X = entities_for(model, graph, listed_entities(entities, reading))
        with DecisionLog(log or log_beside(model_file)) as decisions:
            application = create_app(Review(model, decisions, X), settings, trained)
            url = address(listener, settings)
            print(f"Review page  {url}")
            print(f"SPARQL       {url}sparql")
            print(f"Annif API    {url}v1/ (project {settings.project})")
            print(f"OpenAPI      {url}openapi.json", flush=True)
            notice(f"Decisions go to {decisions.path}. Press Ctrl-C to stop.")
            run(application, listener)
