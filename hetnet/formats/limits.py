"""The largest input that readers take. Each lies far above what real files need."""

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
# Excel has no more.
SHEET_ROWS = 1 << 20
