"""Makes the two tables that come from WordNet 3.0, each headed by its notice.

    apt-get install wordnet-base
    python -m earmark.server.library.search.wordnet [/usr/share/wordnet]

`relations.tsv` holds the musical senses of nouns; `game/english.txt` holds the words that are never corrected.
"""

import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from earmark.game.spelling import DICTIONARY
from earmark.server.library.search.relations import TABLE

DEBIAN = Path("/usr/share/wordnet")
# A sense is musical if it lies under one of these: (word, which of its noun senses). They are too broad to be kept.
ROOTS = [("music", 1), ("musical_instrument", 1), ("music_genre", 1), ("musical_composition", 1)]
ROOTS += [("musical_organization", 1), ("singing_voice", 1)]
# True of how they are built, but nobody who asks for percussion or strings wants to hear these.
KEYBOARDS = ("piano", "clavier", "clavichord", "harpsichord", "organ")
# (a sense's first word, a word of it that listeners use for something else)
SLANG = {("harmonica", "harp"), ("drone", "drone"), ("chime", "gong"), ("ragtime", "rag")}


class Sense(NamedTuple):
    words: list[str]
    broader: list[str]  # offsets


def relations(folder: Path) -> str:
    senses = dict(map(_sense, _entries(folder / "data.noun")))
    index = {fields[0]: fields[-int(fields[2]) :] for fields in _entries(folder / "index.noun")}
    roots = {index[word][number - 1] for word, number in ROOTS}
    narrower = defaultdict(list)
    for offset, sense in senses.items():
        for broader in sense.broader:
            narrower[broader].append(offset)
    musical, waiting = set(), list(roots)
    while waiting:
        musical.add(offset := waiting.pop())
        waiting += narrower[offset]
    lines = []
    for offset in sorted(musical - roots):
        words, parents = senses[offset]
        kept = [parent for parent in parents if parent in musical - roots]
        if words[0] in KEYBOARDS:
            kept = [parent for parent in kept if senses[parent].words[0] in ("keyboard instrument", *KEYBOARDS)]
        plain = [word for word in words if (words[0], word) not in SLANG]
        lines.append("\t".join([offset, ",".join(kept) or "-", ",".join(plain)]))
    return _with_notice(folder, lines)


def english(folder: Path) -> str:
    files = [folder / name for part in ("noun", "verb", "adj", "adv") for name in (f"index.{part}", f"{part}.exc")]
    words = {fields[0] for file in files for fields in _entries(file)}
    return _with_notice(folder, textwrap.wrap(" ".join(sorted(filter(_may_be_typed, words))), 120))


def _may_be_typed(word: str) -> bool:
    return word.isalpha() and 3 <= len(word) <= 14


def _entries(file: Path) -> list[list[str]]:
    """Each line's fields, without the gloss. The notice's lines start with a space."""
    return [line.partition("|")[0].split() for line in file.read_text().splitlines() if not line.startswith(" ")]


def _sense(fields: list[str]) -> tuple[str, Sense]:
    """A line of a data file, as wndb(5) lays it out."""
    end = 4 + 2 * int(fields[3], 16)
    words = [word.replace("_", " ").lower() for word in fields[4:end:2]]
    pointers = zip(fields[end + 1 :: 4], fields[end + 2 :: 4], strict=True)
    return fields[0], Sense(words, [offset for symbol, offset in pointers if symbol == "@"])


def _with_notice(folder: Path, lines: list[str]) -> str:
    numbered = [line for line in (folder / "index.noun").read_text().splitlines() if line.startswith(" ")]
    notice = [f"# {line.strip().partition(' ')[2]}".strip() for line in numbered]
    return "\n".join([f"# Made from WordNet by {__spec__.name}.", "#", *notice, *lines, ""])


if __name__ == "__main__":
    source = Path(sys.argv[1]) if sys.argv[1:] else DEBIAN
    TABLE.write_text(relations(source))
    DICTIONARY.write_text(english(source))
