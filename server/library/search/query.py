"""From the words of a query to its terms: tags, tags that must be absent, and words of names."""

from dataclasses import dataclass, field

from earmark.game.categories import COMMON, category_of
from earmark.game.spelling import fold, is_english
from earmark.server.errors import InputError
from earmark.server.library.search.index import Index
from earmark.server.library.search.lexicon import Reading
from earmark.server.library.search.names import SHORTEST_PREFIX, words_of

LONGEST_QUERY = 300  # characters
MOST_TERMS = 12
LONGEST_PHRASE = 6  # words

NEGATORS = ("no", "not", "non", "without")
FILLERS = frozenset(
    {"a", "an", "and", "any", "but", "by", "clip", "clips", "for", "in", "music", "of", "on", "or", "some", "song"}
    | {"songs", "the", "track", "tracks", "very", "with"}
)


@dataclass
class Term:
    text: str
    readings: list[Reading] = field(default_factory=list)
    spans: list[range] = field(default_factory=list)  # in `Names.words`: a clip's names must have one of each
    negated: bool = False
    denials: list[int] = field(default_factory=list)  # of a negated term: the tags that say so


@dataclass
class Query:
    text: str
    terms: list[Term] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # words that nothing in the collection matches
    matches_all: bool = False  # if it has no terms: it is empty, or asks only for the lack of what no clip has


def parse(index: Index, text: str, *, expand: bool = True) -> Query:
    if len(text) > LONGEST_QUERY:
        raise InputError(f"A search can have up to {LONGEST_QUERY} characters.")
    query = Query(text, matches_all=not text.strip())
    words = [_spelled(index, word, query) for word in fold(text).split()]
    for place in range(len(words) - 2, 0, -1):
        if words[place] == "any" and words[place - 1] in NEGATORS:
            del words[place]
    only_fillers = FILLERS.issuperset(words)
    while words:
        term, length = _tag_term(index, words, expand)
        if term is None and words[0] in NEGATORS and words[1:] and category_of(words[1]):
            # Nothing is known to have this tag. Read as words of a title, "no banjo" would find the opposite.
            query.ignored.append(" ".join(words[: (length := 2)]))
            query.matches_all = True
        elif term is None and (only_fillers or words[0] not in FILLERS):
            term = _name_term(index, words[0])
            if term is None:
                query.ignored.append(words[0])
        if term and term not in query.terms:
            query.terms.append(term)
        del words[:length]
    if sum(bool(term.readings or term.negated) for term in query.terms) > MOST_TERMS:
        raise InputError(f"A search can name up to {MOST_TERMS} tags.")
    return query


def _tag_term(index: Index, words: list[str], expand: bool) -> tuple[Term | None, int]:
    """The longest phrase at the start that is a tag or the lack of one, and how many words it takes."""
    for length in range(min(len(words), LONGEST_PHRASE), 0, -1):
        phrase = " ".join(words[:length])
        if length > 1 and words[0] in NEGATORS and phrase not in COMMON:
            subject = " ".join(words[1:length])
            readings = [one for one in index.lexicon.readings(subject, expand=expand) if one.relation != "broader"]
            denials = index.lexicon.denying(subject)
            if readings or denials:
                return Term(subject, readings, negated=True, denials=denials), length
        elif readings := index.lexicon.readings(phrase, expand=expand and phrase not in FILLERS):
            return Term(phrase, readings, [index.names.exactly(word) for word in words_of(phrase)]), length
    return None, 1


def _name_term(index: Index, word: str) -> Term | None:
    """A whole word of a name or, failing that, the start of one. A tag's name is no start: "harp" is no harpsichord."""
    names = index.names
    may_start = len(word) >= SHORTEST_PREFIX and word not in COMMON
    spans = [names.exactly(part) or (names.starting(part) if may_start else range(0)) for part in words_of(word)]
    return Term(word, spans=spans) if spans and all(spans) else None


def _spelled(index: Index, word: str, query: Query) -> str:
    """The word, or what it is a slip for if the collection does not have it."""
    if word in FILLERS or word in NEGATORS or not word.isalpha():
        return word
    if all(index.names.exactly(part) for part in words_of(word)) or index.lexicon.readings(word, expand=False):
        return word
    meant = index.lexicon.speller.correct(word)
    if meant == word and not (word in COMMON or is_english(word) or _name_term(index, word)):
        meant = index.names.corrected(word) or word
    if meant != word:
        query.corrections[word] = meant
    return meant
