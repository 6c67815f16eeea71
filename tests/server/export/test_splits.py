import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from earmark.server.export.splits import splits_of
from earmark.server.store.snapshot import Clip


def clip(number, artist="", track=None, path=""):
    return Clip(number, f"c{number}", track, path, artist, "", "", "", "", None, None, False, False)


CROWD = [clip(1000 + n, f"Other {n}") for n in range(2)]


@given(st.lists(st.integers(1, 30), min_size=3, max_size=30))
def test_no_artist_is_in_two_splits_and_no_split_is_empty(sizes):
    artists = [f"Artist {artist}" for artist, size in enumerate(sizes) for _ in range(size)]
    splits = splits_of([clip(number, artist) for number, artist in enumerate(artists)]).tolist()
    assert len(set(zip(artists, splits, strict=True))) == len(sizes)
    assert set(splits) == {0, 1, 2}


def test_spellings_guests_and_shared_recordings_stay_together():
    credits = ["The Béla Band", "bela band", "BELA-BAND feat. Ann", "Ann & Bob", "Bob; Cy", "Cy (ft. Di)", "Di"]
    related = [clip(n, credit) for n, credit in enumerate(credits)]
    related += [clip(20, "Di", track=1), clip(21, track=1), clip(22, "Di", path="a.mp3"), clip(23, path="a.mp3")]
    assert len(set(splits_of(related + CROWD)[: len(related)])) == 1


def test_the_shares_are_near_80_10_10_despite_a_prolific_artist_and_unknown_ones():
    artists = ["Prolific"] * 400 + [""] * 200 + [f"Artist {n // 4}" for n in range(400)]
    splits = splits_of([clip(number, artist) for number, artist in enumerate(artists)])
    np.testing.assert_allclose(np.bincount(splits), [800, 100, 100], atol=4)


def test_the_order_of_import_does_not_matter():
    clips = [clip(n, f"Artist {n // 3}") for n in range(90)]
    shuffled = random.Random(0).sample(clips, len(clips))
    assert dict(zip(clips, splits_of(clips), strict=True)) == dict(zip(shuffled, splits_of(shuffled), strict=True))
