"""Small audio files whose content is known."""

import av
import numpy as np

RATE = 16_000
CODECS = {
    ".mp3": "libmp3lame",
    ".flac": "flac",
    ".ogg": "libopus",
    ".opus": "libopus",
    ".wav": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".m4a": "aac",
    ".wma": "wmav2",
}


def tone(seconds, pitch=440):
    return 0.3 * np.sin(2 * np.pi * pitch / RATE * np.arange(round(seconds * RATE)))


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def recorded(path, *parts, **tags):
    """Write the parts one after another, in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options={"write_id3v2": "1"} if path.suffix == ".aiff" else {}) as container:
        container.metadata.update(tags)
        stream = container.add_stream(CODECS[path.suffix], rate=RATE, layout="mono")
        stream.bit_rate = 32_000
        frame = av.AudioFrame.from_ndarray(np.concatenate(parts).astype(np.float32)[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path
