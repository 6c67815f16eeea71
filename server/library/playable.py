"""The audio that players hear: level-matched MP3 at a constant bit rate, with no header and no tags.

A clip is padded to whole seconds, so clips of one length have the same number of bytes and the size tells nothing.
A clip is marked ready only once its file is complete and in place.
"""

import math
import os
import time
from pathlib import Path
from typing import Any

import av
import numpy as np

from earmark.engine.audio import AudioError, Samples, decode_stereo
from earmark.server.library.cores import on_all_cores
from earmark.server.library.folders import digest_of
from earmark.server.library.loudness import matched
from earmark.server.library.sheets import shown
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, tracks
from earmark.server.store.pacing import alone
from earmark.server.store.tracks import Cut

RATE = 32_000  # at this bit rate LAME keeps nothing above 16 kHz anyway, and there is a quarter less to encode
BIT_RATE = 128_000
FADE_IN_SECONDS, FADE_OUT_SECONDS = 0.02, 0.25
ANNOUNCE_SECONDS = 2


def encode_clips(campaign: Campaign, progress: Progress = unwatched) -> dict[str, Any]:
    """Make every clip playable that has a track and is not yet. Those that fail are listed and hold up no other."""
    with alone(campaign, "encode"):
        with campaign.db.read() as connection:
            waiting = tracks.unready(connection)
        results = on_all_cores(_encode, [(cut, campaign.audio_path(cut.clip)) for cut in waiting])
        finished, skipped, announced = [], [], time.monotonic()
        for done, (cut, fault) in enumerate(zip(waiting, results, strict=True), 1):
            if fault == "":
                finished.append(cut.clip)
            else:
                reason = fault or "the decoder crashed on it"
                skipped.append({"clip_id": cut.name, "file": shown(cut.source), "reason": reason})
            if finished and (done == len(waiting) or time.monotonic() > announced + ANNOUNCE_SECONDS):
                with campaign.db.write() as connection:
                    tracks.mark_ready(connection, finished)
                finished, announced = [], time.monotonic()
            progress(done, len(waiting))
    return {"encoded": len(waiting) - len(skipped), "skipped": skipped}


def _encode(order: tuple[Cut, Path]) -> str:
    """Empty, or why the clip could not be made. Trouble with the target, such as a full disk, is raised."""
    cut, target = order
    try:
        if digest_of(cut.source) != cut.digest:
            return "the file has changed since it was imported; import it again"
        channels = decode_stereo(cut.source, start=cut.start, seconds=cut.seconds, rate=RATE)
    except FileNotFoundError:
        return "the file is gone; import it from its new place"
    except OSError as error:
        return str(error.strerror).lower()
    except AudioError as error:
        return error.reason
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_suffix(".part")
    with partial.open("wb") as file:
        file.write(_mp3(_finished(channels, math.ceil(cut.seconds - 0.01))))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(target)
    return ""


def _finished(channels: Samples, seconds: int) -> Samples:
    sound = channels[:, : seconds * RATE]
    sound = matched(np.pad(sound, ((0, 0), (0, max(0, RATE - sound.shape[1])))), RATE)
    rise, fall = round(FADE_IN_SECONDS * RATE), round(FADE_OUT_SECONDS * RATE)
    sound[:, :rise] *= np.linspace(0, 1, rise)
    sound[:, -fall:] *= np.linspace(1, 0, fall)
    return np.pad(sound, ((0, 0), (0, seconds * RATE - sound.shape[1])))


def _mp3(channels: Samples) -> bytes:
    """Bare frames. Without a container, nothing can write a tag."""
    encoder = av.CodecContext.create("libmp3lame", "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.bit_rate = RATE, BIT_RATE
    encoder.layout, encoder.format = "stereo", "fltp"
    encoder.options = {"compression_level": "7"}  # LAME's "fast": half the time of its default
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), format="fltp", layout="stereo")
    frame.sample_rate = RATE
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))
