"""Audio addresses that name no clip.

A ticket is (game, round, seat, clip), encrypted. Any node can read it; a player cannot, and two seats that hear the
same clip hold unrelated tickets of the same length.
"""

import struct
from functools import lru_cache
from hashlib import blake2b

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

LAYOUT = struct.Struct("<QHBI")
PREFIX = "/audio/"


class Tickets:
    def __init__(self, secret: bytes) -> None:
        self._cipher = AESSIV(blake2b(b"tickets", key=secret, digest_size=32).digest())
        self.address = lru_cache(maxsize=16_384)(self._address)  # each view repeats its round's addresses

    def _address(self, game: int, round: int, seat: int, clip: int) -> str:
        return PREFIX + self._cipher.encrypt(LAYOUT.pack(game, round, seat, clip), None).hex()

    def clip(self, ticket: str) -> int | None:
        """The clip behind a ticket or its whole address; None if we did not issue it."""
        try:
            return int(LAYOUT.unpack(self._cipher.decrypt(bytes.fromhex(ticket.removeprefix(PREFIX)), None))[3])
        except (ValueError, InvalidTag):
            return None
