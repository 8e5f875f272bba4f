"""Property graphs: GraphML files, and the objects of networkx and PyTorch Geometric."""

import re

from hetnet.formats import LIKELY, NO, SURE, Format, Source
from hetnet_adapters.networks.graphml import read_graphml, write_graphml
from hetnet_adapters.networks.nx import from_networkx, to_networkx
from hetnet_adapters.networks.pyg import from_pyg, to_pyg
from hetnet_adapters.networks.write_back import write_back


def _sniff_graphml(source: Source) -> int:
    if re.match(r"(?s)\s*(?:<[?!][^<]*+)*+<(?:\w+:)?graphml\b", source.head):
        return SURE
    return LIKELY if source.suffix == ".graphml" and not source.is_folder else NO


FORMATS = (
    Format(
        "graphml",
        "GraphML",
        (".graphml",),
        sniff=_sniff_graphml,
        read=read_graphml,
        write=write_graphml,
        write_back=write_back,
        also_saved_as=(".xml",),
        holds_only="the nodes of {file}",
    ),
    Format(
        "networkx",
        "a networkx graph",
        library="networkx",
        from_object=from_networkx,
        to_object=to_networkx,
    ),
    Format(
        "pyg",
        "a HeteroData or Data of PyTorch Geometric",
        library="torch_geometric",
        from_object=from_pyg,
        to_object=to_pyg,
    ),
)
