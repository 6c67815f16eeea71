"""A paid participant counts some beeps before the clock starts. Only the sound tells how many there are."""

import io
import wave

import numpy as np
from flask import Blueprint, Response, redirect, request
from flask.typing import ResponseReturnValue

from earmark.server.store import submissions
from earmark.server.web.participants.prolific import STUDY, require_submission
from earmark.server.web.visit import campaign

blueprint = Blueprint("sound_check", __name__, url_prefix=STUDY)

RATE = 16_000
BEAT_SECONDS = 0.7
PITCH_HZ = 660


@blueprint.get("/beeps.wav")
def sound() -> Response:
    with campaign().db.read() as connection:
        content = beeps(require_submission(connection).beeps)
    response = Response(content, mimetype="audio/wav")
    response.make_conditional(request, accept_ranges=True, complete_length=len(content))  # Safari needs ranges
    return response


@blueprint.post("/sound")
def answer() -> ResponseReturnValue:
    with campaign().db.write() as connection:
        submission = require_submission(connection)
        if submission.state == submissions.ARRIVED:
            submissions.check_sound(connection, submission, request.form.get("heard", 0, type=int))
    return redirect(STUDY, 303)


@blueprint.post("/no-sound")
def give_up() -> ResponseReturnValue:
    with campaign().db.write() as connection:
        submission = require_submission(connection)
        if submission.state in (submissions.ARRIVED, submissions.PLAYING):
            submissions.change(connection, submission.id, state=submissions.NO_SOUND)
    return redirect(STUDY, 303)


def beeps(count: int) -> bytes:
    """A WAV file of one length for every count. It opens with a silent beat, in which wireless headphones wake."""
    time = np.arange(round(RATE * BEAT_SECONDS * submissions.BEEPS.stop)) / RATE
    beat, within = np.divmod(time, BEAT_SECONDS)
    loudness = np.sin(np.pi * np.minimum(within / 0.25, 1)) * ((beat >= 1) & (beat <= count))
    samples = 10_000 * loudness * np.sin(2 * np.pi * PITCH_HZ * time)
    with io.BytesIO() as file:
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, RATE, 0, "NONE", ""))
            writer.writeframes(samples.astype(np.int16).tobytes())
        return file.getvalue()
