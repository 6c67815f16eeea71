"""Sordo's six categories of tag (section 3.2), and the common music words in each.

The words also seed a new campaign's spelling and completion. Within a category the commoner ones come first.
"""

from earmark.game.spelling import fold, joined

CATEGORIES = ("genre", "instrumentation", "intensity", "mood", "gender", "lyrics")

_WORDS = {
    "genre": """
        rock, pop, classical, jazz, electronic, techno, ambient, folk, country, blues, metal, hip hop, rap, dance,
        opera, reggae, funk, soul, punk, disco, house, trance, new age, world, baroque, indie, r&b, gospel, latin,
        hard rock, soft rock, heavy metal, rock and roll, classic rock, alternative, electronica, electro, industrial,
        drum and bass, dubstep, dub, ska, swing, bebop, bluegrass, celtic, irish, indian, arabic, middle eastern,
        eastern, oriental, african, tribal, medieval, renaissance, orchestral, choral, operatic, chant, chamber music,
        soundtrack, experimental, psychedelic, progressive, grunge, emo, garage, trap, grime, jungle, breakbeat,
        trip hop, downtempo, lo-fi, chiptune, synthpop, synthwave, shoegaze, new wave, no wave, post rock, k-pop,
        j-pop, salsa, samba, zamba, bossa nova, tango, flamenco, rumba, cumbia, reggaeton, afrobeat, fado, klezmer,
        polka, waltz, march, ballad, lullaby, ragtime, lounge, minimal, jazzy, funky, bluesy, folky, punky, poppy,
        classic, modern, retro, 60s, 70s, 80s, 90s""",
    "instrumentation": """
        guitar, piano, drums, violin, strings, vocals, synth, bass, flute, cello, organ, harpsichord, choir,
        saxophone, trumpet, harp, beat, instrumental, acoustic, electric, electric guitar, acoustic guitar,
        classical guitar, bass guitar, slide guitar, double bass, electric piano, drum machine, orchestra, percussion,
        keyboard, keys, synthesizer, voice, singing, singer, chorus, chanting, talking, a cappella, solo, duet, sax,
        horns, french horn, brass, trombone, tuba, woodwind, winds, clarinet, oboe, bassoon, piccolo, recorder,
        harmonica, accordion, bagpipes, whistle, viola, fiddle, banjo, mandolin, ukulele, lute, sitar, setar, oud,
        koto, kora, erhu, bouzouki, dulcimer, zither, tabla, bongos, congas, djembe, timpani, cymbals, snare, hi-hat,
        tambourine, shaker, gong, bells, chimes, xylophone, marimba, vibraphone, glockenspiel, kalimba, didgeridoo,
        theremin, clapping, plucking, strumming, drone, pad, samples, scratching, distortion, reverb, echo, noise""",
    "intensity": """
        slow, fast, loud, quiet, soft, heavy, hard, light, upbeat, energetic, intense, gentle, powerful, driving,
        quick, fast beat, mid-tempo, uptempo, lively, steady, sparse, dense, strong, deep, low, high, noisy, silence,
        rhythm, rhythmic, repetitive, non-stop""",
    "mood": """
        happy, sad, calm, dark, mellow, relaxing, dreamy, romantic, angry, aggressive, cheerful, joyful, melancholy,
        peaceful, eerie, scary, spooky, creepy, strange, weird, spacey, airy, bright, warm, cold, tense, dramatic, epic,
        mysterious, nostalgic, playful, solemn, tender, uplifting, soothing, hopeful, gloomy, moody, groovy, chill,
        smooth, sweet, sexy, funny, haunting, hypnotic, atmospheric, melodic, catchy, emotional, triumphant""",
    "gender": """
        female, male, female vocals, male vocals, female voice, male voice, female singer, male singer, woman, man,
        girl, boy, mixed voices, soprano, alto, tenor, baritone""",
    "lyrics": """
        english, spanish, french, german, italian, portuguese, russian, japanese, chinese, korean, hindi, catalan,
        dutch, swedish, polish, foreign, lyrics, love song, spoken word""",
}

COMMON = {word.strip(): category for category, words in _WORDS.items() for word in words.split(",")}

_BY_KEY = {joined(fold(word)): category for word, category in COMMON.items()}
_BY_KEY |= {category: category for category in CATEGORIES}
_BY_KEY |= {"instrument": "instrumentation", "emotion": "mood", "tempo": "intensity", "language": "lyrics"}
_BY_KEY |= {"lyric": "lyrics", "sung": "lyrics"}
HEADINGS = frozenset({*CATEGORIES, "instrument", "emotion", "language", "sung"})


def category_of(tag: str, chosen: str | None = None) -> str | None:
    """The category that a person chose, or else the built-in one, or None.

    A phrase goes by a heading ("Emotion-Calming"), then by a singer's gender, then by its last known word.
    """
    folded = fold(tag)
    if known := chosen or _BY_KEY.get(joined(folded)):
        return known
    words = folded.split()
    found = [category for word in words if (category := _BY_KEY.get(joined(word)))]
    if not found:
        return None
    if words[0] in HEADINGS or (found[0] == "lyrics" and joined(words[-1]) in ("vocal", "singing")):
        return found[0]
    return "gender" if "gender" in found else found[-1]
