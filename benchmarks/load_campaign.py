"""The load benchmark's campaign: 5,000 generated clips, a third of them tagged, and players with sessions."""

import os
import random
from contextlib import closing

import numpy as np

from earmark.game.categories import COMMON
from earmark.game.tags import Vocabulary
from earmark.server.app.site import create_site
from earmark.server.jobs.learning import learn
from earmark.server.library.clips import import_clips
from earmark.server.library.features import import_features
from earmark.server.library.tags import import_tags
from earmark.server.progress import unwatched
from earmark.server.store import Campaign, players
from earmark.server.store.schema.collection import clips

CLIPS, FEATURES = 5000, 300
CLIP_BYTES = 480_000  # 30 s at 128 kbit/s
WORDS = [word for word in COMMON if Vocabulary().clean(word) == (word, False)][::2][:120]


def prepare(folder, players):
    """Returns a session cookie for each player."""
    with closing(Campaign(folder)) as campaign:
        _import_tables(campaign)
        sound = folder / "sound"
        sound.write_bytes(random.randbytes(CLIP_BYTES))  # the server never decodes what it sends
        for clip in range(1, CLIPS + 1):
            campaign.audio_path(clip).parent.mkdir(parents=True, exist_ok=True)
            os.link(sound, campaign.audio_path(clip))
        with campaign.db.write() as connection:
            connection.execute(clips.update().values(ready=True))
        learn(campaign, unwatched)
        return _sessions(campaign, players)


def _import_tables(campaign):
    generator, folder = np.random.default_rng(0), campaign.folder
    hidden = generator.normal(size=(CLIPS, 12))
    features = hidden @ generator.normal(size=(12, FEATURES)) + generator.normal(size=(CLIPS, FEATURES))
    fits = hidden[: CLIPS // 3] @ generator.normal(size=(12, len(WORDS))) > 6
    rows = "".join(f"c{n},Artist {n // 10},A title of the usual length {n},CC0\n" for n in range(CLIPS))
    (folder / "clips.csv").write_text("clip_id,artist,title,licence\n" + rows)
    (folder / "tags.csv").write_text("clip_id,tag\n" + "".join(f"c{n},{WORDS[t]}\n" for n, t in np.argwhere(fits)))
    np.savez(folder / "features.npz", clip_id=[f"c{n}" for n in range(CLIPS)], features=features)
    import_clips(campaign, folder / "clips.csv")
    import_features(campaign, folder / "features.npz")
    import_tags(campaign, folder / "tags.csv")


def _sessions(campaign, count):
    site = create_site(campaign)
    sign = site.session_interface.get_signing_serializer(site).dumps
    with campaign.db.write() as connection:
        guests = [players.create(connection, f"Simulated {n}") for n in range(count)]
    return [f"{site.config['SESSION_COOKIE_NAME']}={sign({'player': p.id, 'epoch': p.epoch})}" for p in guests]
