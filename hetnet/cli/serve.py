"""hetnet serve"""

import os
import re
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from hetnet.cli.command import import_parts, imported, option
from hetnet.cli.options import EntitiesFile, Input
from hetnet.cli.review.options import Scope
from hetnet.core.addresses import Address
from hetnet.core.errors import InputError
from hetnet.core.files import names_in_zip
from hetnet.core.notices import notice
from hetnet.core.overwriting import stop_protecting
from hetnet.projects import is_project
from hetnet.server.settings import QueryLimits, Settings

if TYPE_CHECKING:
    from hetnet.server.keeping.keeper import Keeper
    from hetnet.server.keeping.projects import Projects


@dataclass
class Access:
    """Access."""

    host: str = option("ADDRESS", "Where to listen.", Settings.host)
    port: int = option("N", "0 picks a free one.", 8000, min=0, max=65535)
    token: str | None = option(
        "SECRET", "What clients must send; by default one is made.", envvar="HETNET_TOKEN"
    )
    no_token: bool = option("--no-token", "Let in every account here; for loopback only.", False)
    no_browser: bool = option("--no-browser", "Do not open the page.", False)
    allow_host: list[str] | None = option("NAME", "Another name of this server.")
    allow_origin: list[str] | None = option("URL", "A site whose pages may call this server.")
    allow_learn: bool = option(
        "--allow-learn", "Let Annif's learn write to the decision log.", False
    )
    upload_limit: int = option(
        "MB", "The largest file to take.", Settings.upload_bytes >> 20, min=1
    )


@dataclass
class OfModel:
    """With a model."""

    entities: EntitiesFile = None
    log: Path | None = option("FILE", "The decision log; by default MODEL.decisions.sqlite.")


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
    access: Access,
    of_model: OfModel,
    reading: Input,
    queries: Queries,
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="PATH",
            help="Files to start a project with; a project's folder or export; "
            "or a model, and files for it to label. With none, the list of projects.",
        ),
    ] = None,
    project: str | None = option("ID", "The project in Annif's API; by default the model's name."),
) -> None:
    """Do the whole job in the browser; serve SPARQL and Annif's API too.

    \b
    Example:
      hetnet serve
      hetnet serve pubmed.nbib scopus.ris
      hetnet serve library.hetnet --port 8000
    """
    from hetnet.server import tokens
    from hetnet.server.app import application
    from hetnet.server.listening import address, listen, run

    paths = paths or []
    own = paths[0] if paths and (is_project(paths[0]) or _is_model(paths[0])) else None
    if access.no_token and access.token is not None:
        problem = "--no-token goes with neither --token nor HETNET_TOKEN"
        raise InputError(problem, cure="Leave one out.")
    token, token_file = access.token, tokens.token_file(own)
    if is_made := token is None and not access.no_token:
        token = tokens.lasting_token(token_file)
    settings = Settings(
        project=re.sub(r"[^\w.-]+", "-", project or (own.absolute().stem if own else "hetnet")),
        host=access.host,
        token=token,
        allow_hosts=tuple(access.allow_host or ()),
        allow_origins=tuple(origin.rstrip("/").lower() for origin in access.allow_origin or ()),
        allow_learn=access.allow_learn,
        upload_bytes=access.upload_limit << 20,
        query_limits=QueryLimits(*vars(queries).values()),
    )
    with listen(access.host, access.port) as listener, ExitStack() as stack:
        url = address(listener, settings)
        served: Keeper | Projects
        if own and not is_project(own):
            scope = Scope(reading, paths[1:], **vars(of_model))
            served, id = _model(own, scope, settings, stack), None
        elif any(vars(of_model).values()):
            raise InputError("--log and --entities go with a model", cure="Leave them out.")
        else:
            # All that is written for a project is for its owner alone.
            stack.callback(os.umask, os.umask(0o077))
            served, id = _projects(paths, reading, settings)
        stop_protecting()
        url += f"p/{id}/" if id else ""
        # A terminal is the user's own. Other output may be kept in a log that others read.
        shown = tokens.with_token(url, token if is_made and sys.stdout.isatty() else None)
        print(f"{'Review page' if paths else 'Projects':<12} {shown}")
        if paths:
            print(f"SPARQL       {url}sparql")
            print(f"Annif API    {url}v1/ (project {id or settings.project})")
        print(f"OpenAPI      {url}openapi.json")
        print(f"Token        in {token_file}\n" * is_made, end="", flush=True)
        notice("Press Ctrl-C to stop.")
        if not access.no_browser:
            launcher = token_file.with_name(f"open-{listener.getsockname()[1]}.html")
            stack.enter_context(tokens.browser_opened(url, token, launcher))
        run(application(served, settings), listener)


def _is_model(path: Path) -> bool:
    """Whatever its name. A file that only has the name of one is a damaged model."""
    return path.suffix == ".hetnet" or {"manifest.json", "objects.json"} <= {*names_in_zip(path)}


def _model(file: Path, scope: Scope, settings: Settings, stack: ExitStack) -> "Keeper":
    from hetnet.models.new_data import read_options_for
    from hetnet.server.keeping.model import ModelFile

    review = stack.enter_context(scope.review(file, writing=True, serving=True))
    notice(f"Decisions go to {review.log.path}.")
    files, options = scope.reading.sources(scope.files or [], **read_options_for(review.model))
    # No request may make the server fetch an address, as writing records back would.
    files = [] if any(isinstance(file, Address) for file in files) else files
    parts = [partial(import_parts, name) for name in imported]
    return ModelFile(file, review, settings, files, options, parts)


def _projects(
    paths: list[Path], reading: Input, settings: Settings
) -> "tuple[Keeper | Projects, str | None]":
    """One project alone; or the list, with the id of the project that the files start."""
    from hetnet.projects.earlier_logs import go_on_from_logs
    from hetnet.projects.home import Home
    from hetnet.projects.project import Project
    from hetnet.server.keeping.project import ProjectKeeper
    from hetnet.server.keeping.projects import Projects

    options = _project_options(reading)
    if options and not paths:
        raise InputError("these options are for files", cure="Name some, or leave them out.")
    if odd := [path for path in paths[1:] if is_project(path) or _is_model(path)]:
        raise InputError("a model or a project must be named first", file=odd[0])
    served: Keeper | Projects
    if paths and is_project(paths[0]):
        if paths[1:]:
            raise InputError("a project is served alone", cure="Add the files in its page.")
        served = keeper = ProjectKeeper(Project(paths[0]), settings)
        id = None
    else:
        served = Projects(Home(), settings)
        notice(f"Projects are kept in {served.home.projects}.")
        if not paths:
            return served, None
        keeper = served.keeper(id := served.home.start(paths))
        with keeper.changing() as project:
            go_on_from_logs(project, paths)
    if options:
        with keeper.changing() as project:
            project.change(options=project.contents.options.model_copy(update=options))
    return served, id


def _project_options(reading: Input) -> dict[str, Any]:
    from pydantic import ValidationError

    from hetnet.projects.contents import Options

    options = {key: value for key, value in reading.options().items() if value}
    with suppress(ValidationError):
        if options.pop("merge", False):
            return Options(**options).model_dump(exclude_unset=True)
    problem = "a project's files take only --column NAME=ROLE, --encoding, --language, --skip-bad"
    raise InputError(problem, cure="For other options, use hetnet convert first.")
