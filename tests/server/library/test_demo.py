import numpy as np
import pytest

from earmark.server.errors import InputError
from earmark.server.library.demo import prepare
from earmark.server.library.demo.instruments import RATE, note
from earmark.server.library.demo.pieces import PIECES, SECONDS, perform
from support.stocked import stock


@pytest.mark.parametrize("instrument", ["piano", "guitar", "harp", "bass", "synth", "marimba", "flute", "organ"])
def test_an_instrument_plays_in_tune(instrument):
    spectrum = np.abs(np.fft.rfft(note(instrument, 69, 1), RATE))
    assert 400 + spectrum[400:480].argmax() == pytest.approx(440, abs=2)


def test_each_style_sounds_throughout_and_those_tagged_with_drums_have_the_sharp_highs():
    highs = {True: [], False: []}
    for piece in PIECES[::3]:
        sound = perform(piece)[0]
        assert sound.reshape(SECONDS, RATE).std(axis=1)[:12].min() > 0.02
        treble = np.abs(np.diff(sound, 4)[: 100 * 4000]).reshape(-1, 400).mean(axis=1)
        highs[piece.answers()["drums"] == "yes"].append(np.maximum(np.diff(treble), 0).mean() / sound.std())
    assert np.median(highs[True]) > 3 * np.median(highs[False])


def test_half_of_the_pieces_are_tagged_with_both_answers():
    tagged = [piece for piece in PIECES if piece.tagged]
    assert (len(PIECES), len(tagged)) == (36, 18)
    assert all(set(piece.answers().values()) == {"yes", "no"} for piece in tagged)


def test_the_demo_keeps_out_of_a_real_campaign(campaign):
    with pytest.raises(InputError, match="campaign of its own"):
        prepare(stock(campaign))
