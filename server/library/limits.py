"""How much an import accepts. docs/limits.md lists the same figures."""

TABLE_BYTES = 1 << 30  # after unpacking
LINE_BYTES = 1 << 20
TABLE_ROWS = 10_000_000
TABLE_COLUMNS = 20_000
TABLE_CELLS = 250_000_000
WORKBOOK_BYTES = 256 << 20  # after unpacking
WORKBOOK_MEMORY = 2 << 30
WORKBOOK_SECONDS = 120
TAGS = 100_000  # different ones in one table
NAME_CHARACTERS = 300  # a clip's id, a tag or a player
TEXT_CHARACTERS = 1000  # a path, an artist, an album, a title or a licence
COUNT = 1_000_000_000

FILE_SECONDS = 300  # to analyse one audio file, or to encode one clip
TRACK_SECONDS = 4 * 3600
SHORTEST_SECONDS = 1
CLIP_SECONDS = 120
CLIPS_PER_TRACK = 100
