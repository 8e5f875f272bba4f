"""The largest input that readers take. Each lies far above what real files need."""

from hetnet.core.errors import InputError

GIB = 1 << 30

# What is read into memory whole: a table, a JSON or XML document, an archive.
WHOLE_FILE = 2 * GIB
# One line of a format that is streamed by lines.
LINE = 64 << 20
# Compressed data may grow this many times, once it has passed FREE_EXPANSION bytes.
EXPANSION = 500
FREE_EXPANSION = 64 << 20
ARCHIVE_ENTRIES = 1_000_000
# Archives inside archives, and folders inside folders.
ARCHIVE_DEPTH = 4
FOLDER_DEPTH = 50
# Values inside values in JSON, and elements inside elements in XML.
NESTING = 100
# The characters that one XML entity may stand for.
XML_ENTITY = 10_000
COLUMNS = 20_000
CELLS = 200_000_000
# All the tables that are read from one database, which are held in memory together: up to
# 300 bytes a cell.
DATABASE_CELLS = 20_000_000
# The solutions of the query to a SPARQL endpoint.
ENDPOINT_ROWS = 10_000_000
# Excel has no more.
SHEET_ROWS = 1 << 20


def check_whole_file(size: int, file: object) -> None:
    if size > WHOLE_FILE:
        problem = f"it is larger than {WHOLE_FILE / GIB:g} GiB"
        raise InputError(problem, file=file, cure="Split it, or use N-Triples, which is streamed.")


def check_line(length: int, file: object, line: int) -> None:
    if length >= LINE:
        problem = f"a line is longer than {LINE >> 20} MiB"
        raise InputError(problem, file=file, line=line, cure="Check its format.")


def check_table(cells: int, columns: int, file: object) -> None:
    if columns > COLUMNS or cells > CELLS:
        problem = f"it has more than {COLUMNS:,} columns or {CELLS:,} cells"
        raise InputError(problem, file=file, cure="Leave out columns, or split the file.")
