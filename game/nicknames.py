"""What a guest is called until they register."""

from random import Random

_MOODS = "Airy Brassy Breezy Bright Funky Gentle Groovy Jazzy Lively Mellow Smooth Swift"
_INSTRUMENTS = "Banjo Bongo Cello Fiddle Flute Harp Kazoo Lute Marimba Oboe Sitar Tuba"


def nickname(random: Random) -> str:
    return f"{random.choice(_MOODS.split())} {random.choice(_INSTRUMENTS.split())} {random.randint(10, 99)}"
