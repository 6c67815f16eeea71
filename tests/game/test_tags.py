import gzip
import json
import unicodedata
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.game.categories import CATEGORIES, COMMON, category_of
from earmark.game.manners import is_abusive
from earmark.game.merges import Merge, propose
from earmark.game.rules import Refused
from earmark.game.tags import Entry, Vocabulary

NEW = Vocabulary()


def reason(vocabulary, text):
    with pytest.raises(Refused) as refusal:
        vocabulary.clean(text)
    return refusal.value.reason


@pytest.fixture(scope="module")
def magnatagatune(shared):
    with gzip.open(shared / "magnatagatune" / "annotations_final.csv.gz", "rt") as file:
        names = [name.strip('"') for name in file.readline().strip().split("\t")[1:-1]]
    assert len(names) == 188
    return names


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("  Electric \t GUITAR!", "electric guitar"),
        ("\uff30\uff29\uff21\uff2e\uff2f", "piano"),
        ("pi\u200ban\ud800o\0", "piano"),
        ("Hip-Hop", "hip hop"),
        ("hiphop", "hip hop"),
        ("R & B", "r&b"),
        ("rock 'n' roll", "rock and roll"),
        ("violins", "violin"),
        ("guitr", "guitar"),
        ("slow gutiar", "slow guitar"),
        ("accoustic", "acoustic"),
        ("flûte", "flute"),
        ("forro\u0301", "forró"),
        ("ГИТАРА", "гитара"),
        ("ピアノ", "ピアノ"),
        ("鼓", "鼓"),
        ("सितार", "सितार"),
        ("عود", "عود"),
        ("3/4", "3/4"),
        ("808", "808"),
        ("no wave", "no wave"),
    ],
)
def test_spellings_of_one_word_meet(typed, tag):
    assert NEW.clean(typed) == (tag, False)


def test_different_words_stay_apart():
    words = (
        "harp harpsichord male female bass brass viola violin blue blues strong sting mental yellow chorale chordal "
    )
    words += "france chunky sitar setar cocktail scat assai niggardly snigger shiite spice sample flutey strummed"
    cleaned = {word: NEW.clean(word).tag for word in words.split()}
    assert {word: tag for word, tag in cleaned.items() if word != tag} == {"sample": "samples"}


@pytest.mark.parametrize("typed", ["no piano", "Not piano", "no-pianos", "without pinao"])
def test_a_typed_negation_is_a_no(typed):
    assert NEW.clean(typed) == ("piano", True)
    assert Vocabulary(["no piano", "piano"]).clean(typed) == ("piano", True)


@pytest.mark.parametrize("fixed", [False, True])
def test_an_imported_negation_with_nothing_to_deny_is_a_tag(fixed):
    assert Vocabulary(["no piano"], fixed=fixed).clean("No pianos") == ("no piano", False)


def test_an_import_keeps_its_spelling():
    vocabulary = Vocabulary(["Rock", "Instrument_-_Piano", "pop", "POP"])
    typed = ("rock", "instrument piano", "POP", "Pop")
    assert [vocabulary.clean(text).tag for text in typed] == ["Rock", "Instrument_-_Piano", "POP", "pop"]
    assert vocabulary.clean("not rock") == ("Rock", True)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (
            "signal",
            "same|SAME!!|sameee|s a m e|s4me|s\u0430me|same song|not the same|diff|different|yes|no|nope|y|1|👍|?",
        ),
        ("signal", "no no piano|no idea|me too|i have piano|do you hear it|hahaha|да|同じ|sí|not sure"),
        ("link", "http://a.b|www.example.org|example.com|bit.ly/x|me@example.fi|example dot com"),
        ("abuse", "fuck|f u c k|fuuucking piano|sh1t|you idiot|a$$hole|kill yourself"),
        ("empty", "| \n"),
        ("long", f"{'la' * 21}|one two three four five|{'x' * 10**6}"),
    ],
    ids=lambda value: value[:8],
)
def test_what_is_no_description_is_refused_with_its_reason(expected, texts):
    assert {reason(NEW, text) for text in texts.split("|")} == {expected}


def test_a_signal_is_refused_even_if_it_was_imported():
    vocabulary = Vocabulary(["different"])
    assert reason(vocabulary, "different") == "signal"
    assert "different" not in vocabulary.complete("diff")


def test_names_can_be_checked_for_abuse():
    assert is_abusive("Sh1t Head")
    assert not is_abusive("Scunthorpe Bassist")


def test_merges_are_followed_and_blocks_hold():
    entries = ["violin", Entry("fiddle", merged_into="violin"), Entry("banjo", blocked=True)]
    vocabulary = Vocabulary([*entries, Entry("twang", established=False, merged_into="banjo")])
    assert vocabulary.clean("no fiddles") == ("violin", True)
    assert vocabulary.complete("fid") == ["violin"]
    assert {reason(vocabulary, text) for text in ("banjo", "Banjos", "banjoo", "no banjo", "twang")} == {"blocked"}
    assert "banjo" not in vocabulary.words()


def test_a_fixed_vocabulary_takes_only_its_own_words():
    vocabulary = Vocabulary(["harpsichord", Entry("zing", established=False)], fixed=True)
    assert vocabulary.clean("harpsicords").tag == "harpsichord"
    assert {reason(vocabulary, text) for text in ("piano", "no piano", "zing")} == {"unknown"}
    assert vocabulary.words() == ["harpsichord"]


def test_a_stray_word_is_not_offered_and_captures_nothing():
    stray = Vocabulary([Entry(name, established=False) for name in ("nyckelharpo", "guitr", "melan cholic", "zorps")])
    assert stray.complete("nyck") == []
    typed = ("nyckelharpa", "guitar", "guitr", "melancholic")
    assert [stray.clean(text).tag for text in typed] == ["nyckelharpa", "guitar", "guitar", "melancholic"]
    assert stray.clean("Zorp").tag == "zorps"  # or a second person could never agree with the first
    shared = Vocabulary(["nyckelharpa"])
    assert (shared.complete("nyck"), shared.clean("nyckelharpo").tag) == (["nyckelharpa"], "nyckelharpa")


def test_completion_goes_by_any_word_and_survives_a_slip():
    assert NEW.complete("gui")[:2] == ["guitar", "electric guitar"]
    assert NEW.complete("no pi")[0] == "no piano"
    assert NEW.complete("gutiar")[0] == "guitar"
    assert NEW.complete("s", category="mood")[0] == "sad"
    assert NEW.complete(" ") == []


def test_every_offered_word_is_accepted_as_it_is():
    assert [NEW.clean(word) for word in COMMON] == [(word, False) for word in COMMON]


@given(st.text(st.characters(exclude_categories=()), max_size=30) | st.text("no aeis-'/&#+\u0301\u200d", max_size=12))
def test_whatever_is_accepted_is_plain_text_and_stays_the_same_tag(text):
    try:
        tag, _ = NEW.clean(text)
    except Refused:
        return
    assert tag == tag.strip() != ""
    assert not any(unicodedata.category(character).startswith("C") for character in tag)
    assert Vocabulary([tag]).clean(tag) == (tag, False)


def test_magnatagatunes_tags_join_only_their_own_variants(magnatagatune):
    entries, joined = [], defaultdict(set)
    for name in sorted(set(magnatagatune) - {"lol", "different"}):
        tag, negated = Vocabulary(entries).clean(name)
        assert negated == name.startswith(("no ", "not "))
        entries.append(tag)
        if not negated:
            joined[tag].add(name)
    plurals = ["beat", "drum", "flute", "guitar", "horn", "string", "violin", "vocal", "voice"]
    expected = [{word, word + "s"} for word in (*plurals, "male vocal", "female vocal")]
    expected += [{"clasical", "classical"}, {"harpsicord", "harpsichord"}, {"man", "men"}, {"woman", "women"}]
    assert sorted(sorted(group) for group in joined.values() if len(group) > 1) == sorted(map(sorted, expected))


def test_magnatagatunes_tags_stay_as_given_once_imported(magnatagatune):
    vocabulary = Vocabulary(magnatagatune, fixed=True)
    plain = [
        name for name in magnatagatune if not name.startswith(("no ", "not ")) and name not in ("lol", "different")
    ]
    assert [vocabulary.clean(name).tag for name in plain] == plain


def test_common_tags_have_a_category_without_anyone_setting_it(magnatagatune):
    examples = ("Hard-Rock", "solo violins", "very loud", "Emotion-Bizarre", "woman singing", "sung in french")
    assert tuple(map(category_of, examples)) == CATEGORIES
    assert category_of("spanish guitar") == "instrumentation"
    assert (category_of("zing"), category_of("piano", chosen="mood")) == (None, "mood")
    assert sum(category_of(name) is None for name in magnatagatune) <= 12


def test_merges_are_proposed_into_the_well_spelled_and_common_tag():
    uses = {
        "clasical": 90,
        "classical": 9,
        "Drum": 1,
        "drums": 5,
        "woman singing": 2,
        "female": 8,
        "male": 7,
        "harp": 1,
    }
    assert propose(uses) == [
        Merge("clasical", "classical", "misspelling"),
        Merge("Drum", "drums", "spelling"),
        Merge("woman singing", "female", "synonym"),
    ]


def test_merges_proposed_for_magnatagatune_agree_with_the_published_synonyms(shared, magnatagatune):
    groups = json.loads((shared / "magnatagatune" / "synonyms.json").read_text())
    groups += [["violin", "violins", "fiddle"], ["funk", "funky"]]
    groups += [["singer", "singing", "vocal", "vocals", "voice", "voices"]]
    next(group for group in groups if "female" in group).append("female vocal")
    proposed = [{tag, into} for tag, into, _ in propose(dict.fromkeys(magnatagatune, 1))]
    assert len(proposed) >= 45
    assert [pair for pair in proposed if not any(pair <= set(group) for group in groups)] == []
