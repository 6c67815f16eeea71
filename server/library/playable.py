"""The audio that players hear: level-matched MP3 at a constant bit rate, which every browser plays.

The encoder's bare frames are the whole file. So it carries no metadata, and clips of one length have one size.
"""

import gc
import os
import time
from pathlib import Path
from typing import Any

import av
import numpy as np

from earmark.engine.audio import AudioError, Samples, decode_stereo
from earmark.server.digests import digest_of
from earmark.server.errors import InputError
from earmark.server.library.cores import GAVE_UP, on_all_cores
from earmark.server.library.loudness import matched
from earmark.server.library.uploads import whereabouts
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, tracks
from earmark.server.store.pacing import alone

RATE, BIT_RATE = 44_100, 128_000
FADE = RATE // 50  # a cut in mid-sound would click
ANNOUNCE_SECONDS = 2  # how often finished clips are handed to the game
LISTED = 5


def encode_clips(campaign: Campaign, progress: Progress = unwatched) -> dict[str, Any]:
    """Encode every clip that is not ready. If some cannot be, the others still are, and `InputError` names them."""
    with alone(campaign, "encoding"):
        with campaign.db.read() as connection:
            cuts = [cut._replace(source=whereabouts(campaign, cut.source)) for cut in tracks.unready(connection)]
        results = on_all_cores(_write, [(cut, campaign.audio_path(cut.clip)) for cut in cuts])
        ready, faults, announced_at = [], [], time.monotonic()
        for done, (cut, fault) in enumerate(zip(cuts, results, strict=True), 1):
            if fault == "":
                ready.append(cut.clip)
            else:
                faults.append(f"{cut.name} ({fault or GAVE_UP})")
            if ready and (done == len(cuts) or time.monotonic() > announced_at + ANNOUNCE_SECONDS):
                with campaign.db.write() as connection:
                    tracks.mark_ready(connection, ready)
                ready, announced_at = [], time.monotonic()
            progress(done, len(cuts))
    if faults:
        raise InputError(
            f"{len(faults):,} of {len(cuts):,} clips cannot be made playable: {'; '.join(faults[:LISTED])}. "
            "Put the files back and import them again, or retire the clips."
        )
    return {"encoded": len(cuts)}


def encode(sound: Samples) -> bytes:
    """Level and encode samples of shape (2, n) at `RATE`."""
    sound = matched(sound, RATE)
    sound[:, :FADE] *= np.linspace(0, 1, FADE)
    sound[:, -FADE:] *= np.linspace(1, 0, FADE)
    encoder: Any = av.CodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.layout, encoder.format, encoder.bit_rate = RATE, "stereo", "fltp", BIT_RATE
    encoder.options = {"compression_level": "7"}
    frame = av.AudioFrame.from_ndarray(sound, format="fltp", layout="stereo")
    frame.sample_rate = RATE
    return b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None)))


def _write(order: tuple[tracks.Cut, Path]) -> str:
    """Why the clip could not be made, or nothing."""
    cut, target = order
    try:
        sound = decode_stereo(cut.source, start=cut.start, seconds=cut.seconds, rate=RATE)
    except AudioError as error:
        return str(error)
    if digest_of(cut.source) != cut.digest:
        return "its file has changed since the import"
    whole = np.zeros((2, round(cut.seconds * RATE)), np.float32)  # a resampler may fall a few samples short
    whole[:, : sound.shape[1]] = sound
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(".part")
    with draft.open("wb") as file:
        file.write(encode(whole))
        file.flush()
        os.fsync(file.fileno())  # the row that says "ready" must not outlast its file in a power cut
    draft.replace(target)
    gc.collect(1)  # PyAV leaves the samples in a reference cycle, which would otherwise pile up for hundreds of clips
    return ""
