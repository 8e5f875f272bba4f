"""SPARQL endpoints, and files by their address."""

from hetnet.formats import Format, Reading, ReadOptions, Source

# Every command that reads a file imports this module; few need an HTTP client.


def _read(source: Source, reading: Reading) -> None:
    from hetnet_adapters.rdf.endpoints.reading import read_endpoint

    read_endpoint(source, reading)


def _download(source: Source, options: ReadOptions) -> Source | None:
    from hetnet_adapters.rdf.endpoints.reading import downloaded

    return downloaded(source, options)


SPARQL = Format(
    "sparql",
    "a SPARQL endpoint, by its address",
    read=_read,
    schemes=("http", "https"),
    download=_download,
)
