import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.server.errors import InputError
from earmark.server.library.search import completion, ranking, results
from earmark.server.library.search.index import Keeper
from earmark.server.library.search.lexicon import Lexicon
from earmark.server.library.search.pairs import Known
from earmark.server.library.search.ranking import Filters
from earmark.server.library.search.relations import musical
from earmark.server.store import Campaign
from support.catalogued import catalogue


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    campaign = catalogue(Campaign(tmp_path_factory.mktemp("catalogue")), filler=45)
    with campaign.db.read() as connection:
        yield connection, Keeper(campaign).current()
    campaign.close()


def find(opened, text, *, expand=True, page=1, **filters):
    return results.search(*opened, text, Filters(**filters), expand=expand, page=page)


def likely(opened, text, **options):
    return [clip.name for clip, score in find(opened, text, **options).results if score >= ranking.LIKELY]


def test_labelled_clips_come_first_and_then_those_that_nobody_tagged(opened):
    assert likely(opened, "piano") == ["nocturne", "lied", "etude", "untagged"]


def test_a_description_needs_all_of_its_words_and_none_of_what_it_denies(opened):
    assert likely(opened, "Slow piano, no vocals") == ["nocturne", "untagged"]
    assert likely(opened, "music without any vocals with slow pianos") == ["nocturne", "untagged"]


def test_peoples_no_outweighs_the_model(opened):
    assert "etude" not in likely(opened, "slow")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("clara wieck", ["nocturne", "lied"]),
        ("edouard", ["etude"]),
        ("etude no 2", ["etude"]),
        ("liebes", ["lied"]),
        ("No Doubt", ["riff"]),
        ("anna bon flute", ["syrinx"]),
        ("さくら", ["sakura"]),
        ("宮城", ["sakura"]),
        ("a/b?c=<d>", ["a/b?c=<d>"]),
    ],
)
def test_clips_are_found_by_artist_title_and_id(opened, text, names):
    assert likely(opened, text) == names


def test_a_slip_is_corrected_and_reported(opened):
    assert likely(opened, "pinao wiekc") == ["nocturne", "lied"]
    assert find(opened, "pinao wiekc").query.corrections == {"pinao": "piano", "wiekc": "wieck"}


def test_a_word_that_nothing_matches_is_left_out_and_reported(opened):
    found = find(opened, "flute xyzzy no banjo")
    assert (found.results[0].clip.name, found.query.ignored) == ("syrinx", ["xyzzy", "no banjo"])
    assert find(opened, "xyzzy").total == find(opened, "?!").total == 0


def test_lacking_what_no_clip_has_rules_nothing_out(opened):
    assert len(likely(opened, "no banjo")) == 20


def test_woodwind_finds_flute_and_says_so(opened):
    assert likely(opened, "woodwind") == ["syrinx"]
    assert find(opened, "woodwind").added == [("woodwind", "flute", "narrower", False)]
    assert likely(opened, "woodwind", expand=False) == []
    assert "syrinx" not in likely(opened, "slow no woodwinds")


def test_rock_finds_no_stones(opened):
    assert likely(opened, "rock") == ["riff", "a/b?c=<d>"]
    assert not {"stone", "boulder", "sway", "candy"} & set(musical().of("rock"))


def test_synonyms_and_broader_words_are_added_too(opened):
    assert musical().of("fiddle")["violin"] == "synonym"
    assert likely(opened, "guitar") == ["riff"]
    assert likely(opened, "singing") == ["lied", "riff"]
    piccolo = find(opened, "piccolo")
    assert (piccolo.added[0].relation, piccolo.results[0].clip.name, piccolo.likely) == ("broader", "syrinx", 0)


def test_imported_tags_are_found_under_their_plain_names():
    names = ["Emotion-Calming_/_Soothing", "Instrument_-_Flute", "Female Lead Vocals", "clasical", "classical"]
    lexicon = Lexicon({place: Known(place, name, (), None) for place, name in enumerate(names)})
    assert [lexicon.readings(word) for word in ("soothing", "woodwind", "female", "clasical")] == [
        [(0, "same")],
        [(1, "narrower")],
        [(2, "narrower")],
        [(3, "same"), (4, "synonym")],
    ]


def test_filters_narrow_the_results(opened):
    assert likely(opened, "piano", artist="anna BON") == ["untagged"]
    assert likely(opened, "piano", among="untagged") == ["untagged"]
    assert likely(opened, "piano", among="labelled") == ["nocturne", "lied", "etude"]


def test_pages_of_equal_scores_neither_overlap_nor_skip(opened):
    pages = [likely(opened, "drone", page=page) for page in (1, 2, 3, 4)]
    assert [name for page in pages for name in page] == [f"drone{number}" for number in range(45)]


@given(st.integers(0, 99), st.integers(1, 30), st.integers(0, 40), st.sampled_from([2, 50, 10**6]))
def test_the_best_are_those_of_a_full_sort(seed, count, skip, levels):
    random = np.random.default_rng(seed)
    scores = (random.integers(0, levels, 12_000) * (random.random(12_000) < random.choice([0.002, 1]))).astype("f4")
    expected = [clip for clip in np.argsort(-scores, kind="stable")[skip : skip + count] if scores[clip]]
    assert [hit.clip for hit in ranking.best(scores, count, skip)] == expected


@given(st.text(st.characters(exclude_categories=("Cs",)), max_size=20) | st.text("no pia/&'#+", max_size=12))
def test_any_text_is_a_query(opened, text):
    assert all(0 < score <= 1 for _, score in find(opened, text).results)
    assert len(completion.complete(*opened, text)) <= completion.MOST


def test_an_overlong_query_is_refused(opened):
    with pytest.raises(InputError, match="up to 300 characters"):
        find(opened, "piano " * 60)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("slow pi", "slow piano"),
        ("piano no vo", "piano no vocals"),
        ("gui", "electric guitar"),
        ("wie", "Clara Wieck"),
        ("clara wiekc", "Clara Wieck"),
        ("etu", "Étude No. 2"),
    ],
)
def test_completion_offers_tags_artists_and_titles(opened, text, first):
    assert completion.complete(*opened, text)[0] == first


def test_the_command_gives_the_same_results(campaign, earmark):
    catalogue(campaign)
    found = json.loads(earmark("search", "slow piano", "no", "vocals", "--json").stdout)["results"]
    assert [result["clip_id"] for result in found[:2]] == ["nocturne", "untagged"]
    assert found[0]["score"] > found[1]["score"]
    assert "Added: flute (narrower)" in earmark("search", "woodwind").stdout


def test_tags_are_found_straight_after_their_import(earmark, tmp_path):
    (tmp_path / "clips.csv").write_text("clip_id,title\na,First\nb,Second\n")
    (tmp_path / "tags.csv").write_text("clip_id,tag\na,Rock\nb,no piano\n")
    earmark("import", "clips", tmp_path / "clips.csv")
    earmark("import", "tags", tmp_path / "tags.csv")
    found = [json.loads(earmark("search", text, "--json").stdout)["results"] for text in ("rock", "no piano", "piano")]
    assert [[result["clip_id"] for result in one] for one in found] == [["a"], ["b"], []]


def test_an_empty_campaign_has_no_results(campaign, earmark):
    assert json.loads(earmark("search", "piano", "--json").stdout)["results"] == []
