"""Audio addresses that name no clip.

A ticket is (hour of issue, game, round, seat, clip), encrypted. Any node can read it; a player cannot, and two seats
that hear the same clip hold unrelated tickets of the same length. It is good for a week.
"""

import struct
import time
from hashlib import blake2b

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

LAYOUT = struct.Struct("<IQHBI")
PREFIX = "/audio/"
HOUR = 3600
VALID_HOURS = 7 * 24


class Tickets:
    def __init__(self, secret: bytes) -> None:
        self._cipher = AESSIV(blake2b(b"tickets", key=secret, digest_size=32).digest())

    def address(self, game: int, round: int, seat: int, clip: int, issued: float | None = None) -> str:
        """A game gives the time of its start, so that its addresses stay the same."""
        hour = int(time.time() if issued is None else issued) // HOUR
        return PREFIX + self._cipher.encrypt(LAYOUT.pack(hour, game, round, seat, clip), None).hex()

    def clip(self, ticket: str) -> int | None:
        """The clip behind a ticket or its whole address; None if we did not issue it, or it has expired."""
        try:
            hour, *_, clip = LAYOUT.unpack(self._cipher.decrypt(bytes.fromhex(ticket.removeprefix(PREFIX)), None))
        except (ValueError, InvalidTag):
            return None
        return int(clip) if time.time() // HOUR <= hour + VALID_HOURS else None
