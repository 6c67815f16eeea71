import json
import wave

import numpy as np
import pytest

from earmark.engine import RATE, descriptors
from earmark.server.store import features
from earmark.server.store.model import tagger_path
from support.taught import Taught

TIME = np.arange(2 * RATE) / RATE


def sound(number):
    """Even numbers hum, and odd ones beat."""
    if number % 2:
        return np.random.default_rng(number).normal(0, 0.2, len(TIME)) * np.exp(-20 * (TIME % (0.3 + number / 100)))
    return 0.3 * np.sin(2 * np.pi * (200 + 5 * number) * TIME)


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "hum.wav", tmp_path / "beat.wav"]
    for path, number in zip(paths, (14, 15), strict=True):
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((sound(number) * 30_000).astype("<i2").tobytes())
    return paths


@pytest.fixture
def taught(campaign):
    taught = Taught(campaign, clips=12, with_features=False)
    with campaign.db.write() as connection:
        features.save(connection, "descriptors", [(n, descriptors(sound(n))) for n in range(1, 13)])
    taught.trust([(n, tag) for n in range(1, 13) for tag in ("drums" if n % 2 else "drone", "english")])
    return taught


@pytest.mark.parametrize("state", ["never learnt", "learnt", "learnt with imported features"])
def test_new_audio_gets_the_tags_of_what_it_sounds_like(earmark, taught, files, state):
    if "imported" in state:
        with taught.campaign.db.write() as connection:
            features.save(connection, "imported", [(n, np.array([n, 1.0])) for n in range(1, 13)])
    if state != "never learnt":
        earmark("learn")
    hum, beat = json.loads(earmark("tag", "--json", *files).stdout)["results"]
    assert [[tag["tag"] for tag in one["tags"] if tag["probability"] > 0.5] for one in (hum, beat)] == [
        ["drone"],
        ["drums"],
    ]
    assert hum["tags"][0]["origin"] == "both"
    assert int(hum["tags"][0]["similar"][0].removeprefix("c")) % 2 == 0


def test_top_lists_unlikely_tags_too_but_never_a_language(earmark, taught, files):
    lines = earmark("tag", "--top", 5, files[0]).stdout.splitlines()
    assert [line.split()[1] for line in lines[1:]] == ["drone", "drums"]


def test_an_unusable_file_is_named_and_does_not_stop_the_others(earmark, taught, files, tmp_path):
    result = earmark("tag", tmp_path / "gone.mp3", files[1], ok=False)
    assert "drums" in result.stdout
    assert "gone.mp3: no such file" in result.stderr


def test_a_damaged_model_says_how_to_mend_it(earmark, taught, files):
    earmark("learn")
    tagger_path(taught.campaign).write_bytes(b"junk")
    assert "earmark learn" in earmark("tag", files[0], ok=False).stderr


def test_a_campaign_with_nothing_to_learn_from_says_what_it_needs(earmark, campaign, files):
    assert "import audio" in earmark("tag", files[0], ok=False).stderr
    Taught(campaign)
    assert "import tags" in earmark("tag", files[0], ok=False).stderr
