"""From a graph to files and to other libraries' objects."""

from typing import Any

from hetnet.core.files import PathLike, atomic_folder, atomic_output, check_suffix
from hetnet.formats.registry import format_named, suffixes, writer_for
from hetnet.graph import Graph, with_terms


def save(graph: Graph, path: PathLike, *, terms: bool = False) -> None:
    """Write a graph in the format of the path's suffix; `terms` adds its terms as entities."""
    format = writer_for(path, "write", "write_folder")
    graph = with_terms(graph) if terms else graph
    if format and format.write:
        with atomic_output(path) as stream:
            format.write(graph, stream)
    elif format and format.write_folder:
        with atomic_folder(path) as folder:
            format.write_folder(graph, folder)
    else:
        check_suffix(path, suffixes("write", "write_folder"), "a graph")


def to_rdflib(graph: Graph, *, terms: bool = False) -> Any:
    """An rdflib Graph, or a Dataset if there are named graphs."""
    return _to_object("rdflib", graph, terms)


def to_networkx(graph: Graph, *, terms: bool = False) -> Any:
    """A networkx MultiDiGraph."""
    return _to_object("networkx", graph, terms)


def to_pyg(graph: Graph, *, terms: bool = False) -> Any:
    """A PyTorch Geometric HeteroData."""
    return _to_object("pyg", graph, terms)


def _to_object(name: str, graph: Graph, terms: bool) -> Any:
    convert: Any = format_named(name).to_object
    return convert(with_terms(graph) if terms else graph)
