"""The demo's invented bands. Patterns are one bar of sixteenth notes: a sign starts a note, "-" holds it, "." rests.

In a chord pattern, "x" is the whole chord and a digit is one of its notes, from the bottom. In a bass pattern, a digit
counts steps of the scale above the chord's root.
"""

from typing import NamedTuple


class Style(NamedTuple):
    artist: str
    titles: tuple[str, str, str]
    tags: tuple[str, ...]
    tempo: int  # beats a minute
    minor: bool
    lead: str
    backing: str
    chords: str
    bass: str = ""
    drums: str = ""
    busy: float = 0.5  # how many notes the melody has, from 0 to 1
    room: float = 0.2  # reverberation
    swing: bool = False


KITS = {
    "rock": {"kick": "x.....x.x.......", "snare": "....x.......x...", "hat": "x.x.x.x.x.x.x.x."},
    "dance": {"kick": "x...x...x...x...", "snare": "....x.......x...", "hat": "..x...x...x...xx"},
    "jazz": {"kick": "x...............", "ride": "x...x.x.x...x.x.", "hat": "....x.......x..."},
    "hands": {"conga": "x.....x...x.....", "bongo": "...xx...x...x.xx", "hat": "x.xxx.xxx.xxx.xx"},
    "lazy": {"kick": "x......x..x.....", "snare": "....x.......x...", "hat": "x.x.x.x.x.x.x.x."},
}

# fmt: off
STYLES = (
    Style("Ada Nocturne", ("Rain on the Skylight", "Letter, Unsent", "Last Tram"),
          ("piano", "classical", "sad", "quiet"), 66, True,
          "piano", "piano", "0-2-3-4-3-2-3-2-", busy=0.25, room=0.35),
    Style("Two Left Hands", ("Penny Arcade", "Marmalade Rag", "Hopscotch"),
          ("piano", "happy"), 138, False,
          "piano", "piano", "0-..x-..2-..x-..", busy=0.8),
    Style("The Grey Heron Quartet", ("Low Tide", "Winter Orchard", "Elegy for a Lighthouse"),
          ("violin", "strings", "classical", "sad"), 62, True,
          "violin", "strings", "x---------------", busy=0.15, room=0.45),
    Style("Porch Light", ("Gravel Road", "Sweet Tea", "Barn Dance"),
          ("guitar", "acoustic", "folk", "happy"), 124, False,
          "guitar", "guitar", "x---x-x---x-x-x-", "0---....4---....", busy=0.6),
    Style("Iron Kettle", ("Boiling Point", "Rust Never Asks", "Scrapyard King"),
          ("guitar", "electric guitar", "rock", "loud"), 148, True,
          "overdrive", "power", "0-0-0-0-0-0-0---", "0-0-0-0-0-0-0-0-", "rock", 0.55, 0.12),
    Style("Neon Postcode", ("Night Bus", "Pixel Harbour", "Overclock"),
          ("synth", "electronic", "dance"), 130, True,
          "synth", "synth", "0212321202123242", "..0-..0-..0-..0-", "dance", 0.6),
    Style("Blue Umbrella Trio", ("After Hours", "Corner Table", "Cab Fare"),
          ("trumpet", "piano", "jazz"), 126, False,
          "trumpet", "piano", "x-....x---......", "0---2---4---5---", "jazz", 0.6, swing=True),
    Style("Willow & Reed", ("Morning Mist", "Heather Path", "Still Water"),
          ("flute", "harp", "calm", "quiet"), 72, False,
          "flute", "harp", "0-1-2-3-4-5-4-2-", busy=0.3, room=0.4),
    Style("Brother Anselm", ("Crypt", "Candle Procession", "The North Tower"),
          ("organ", "classical", "dark"), 70, True,
          "organ", "organ", "x-------x-------", busy=0.4, room=0.6),
    Style("Slow Satellite", ("Aphelion", "Ice Halo", "Drift"),
          ("bells", "synth", "ambient", "calm"), 58, False,
          "bells", "pad", "x---------------", busy=0.15, room=0.7),
    Style("Mango Parade", ("Market Day", "Coconut Express", "Sandals"),
          ("marimba", "percussion", "happy"), 122, False,
          "marimba", "marimba", "..x...x...x..x..", "0--...4-0--...4-", "hands", 0.85, 0.12),
    Style("Sofa Cassette", ("Sunday Laundry", "Half Asleep", "Window Seat"),
          ("piano", "hip hop", "calm"), 78, True,
          "keys", "keys", "x---------x-----", "0------0--4-----", "lazy", 0.3, swing=True),
)
# fmt: on
