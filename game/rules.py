"""The game's lengths and limits. Times are in seconds."""

from msgspec import Struct

LOAD_SECONDS = 10  # how long the clock waits for both seats to hear the clip
ROUND_SECONDS = 60  # two listens of a clip
REVEAL_SECONDS = 6
GRACE_SECONDS = 15  # how long a live partner waits for a dropped connection
LONE_GRACE_SECONDS = 60  # with nobody waiting, a reload may take longer
IDLE_SECONDS = 35  # a whole clip and a little more, without a move, while a live partner waits
FAILURES = 2  # playback failures in a row that end a seat while a live partner waits
LONE_FAILURES = 4
MOST_TAGS = 15  # for one seat in one round
MOST_QUESTIONS = 5
BONUS_EVERY = 5  # rounds; a usual game has five to eight
REMEMBERED_MOVES = 16  # ids kept for each seat, to recognise a move that is sent again


class Rules(Struct, frozen=True):
    """What the researcher can set."""

    game_seconds: float = 180
    verify_every: int = 3
    bonus_rounds: bool = True


class Refused(Exception):
    """A player's move that the rules do not allow. `reason` is for programs; the message is for the player."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
