"""One module for each group of routes. A function's name is its route's public operation id."""

from hetnet.server.routes import (
    annif,
    downloads,
    model,
    page,
    project,
    projects,
    results,
    review,
    screening,
    sparql,
)

ROUTERS = [
    module.router
    for module in (
        annif,
        model,
        review,
        screening,
        results,
        downloads,
        sparql,
        projects,
        project,
        page,
    )
]
