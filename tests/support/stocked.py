"""A campaign that is ready to deal, without importing or learning: each clip is a few made-up bytes."""

from earmark.game.deal import Clip
from earmark.game.deck import Card, Deck
from earmark.game.partner import lexicon_of
from earmark.server.store import decks
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema.collection import clips

WORDS = ["piano", "guitar", "drums", "violin", "flute", "organ", "harp", "trumpet"]


def stock(campaign, count=8):
    """Clip N is called "Title N", and the machine describes it as `WORDS[N - 1]`."""
    numbers = range(1, count + 1)
    cards = {n: Card(Clip(n, f"Title {n}", f"Artist {n}", "CC0"), words={WORDS[(n - 1) % 8]: 0.9}) for n in numbers}
    with campaign.db.write() as connection:
        insert_many(connection, clips, ("name", "title", "ready"), [(f"c{n}", f"Title {n}", True) for n in numbers])
        decks.save(connection, decks.pack(Deck(cards, lexicon=lexicon_of(cards.values()))))
    for n in numbers:
        campaign.audio_path(n).parent.mkdir(parents=True, exist_ok=True)
        campaign.audio_path(n).write_bytes(bytes([n]) * 1000)
    return campaign
