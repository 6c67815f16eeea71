"""What may not be said to a partner: signals, chat, links and abuse.

A pair that can say "same" wins without describing anything. Words are matched whole, so "bass", "cocktail" and
"scat" pass. The researcher blocks whatever these lists miss.
"""

import re
import unicodedata
from functools import lru_cache

from earmark.game.rules import Refused
from earmark.game.spelling import REMEMBERED, fold, unaccented

_DISGUISES = str.maketrans("013457@$аеорсухіѕ", "oieastasaeopcyxis")  # noqa: RUF001  (Cyrillic look-alikes)
_LINK = re.compile(
    r"://|\bwww\.|\w@\w+\.\w|(?<!\S)@\w{3}|\w\.[a-z]{2,}/"
    r"|\w(?:\.| dot )(?:com|net|org|edu|info|io|gg|ly|me|tv|co|be|ru|de|uk|xyz|app)\b"
)
_MUSICAL_NUMBER = re.compile(r"[3-9]0[3-9]|1[5-9]\d\d|20\d\d|\d{1,2}/(?:2|4|8|16)")  # 808, 1984, 3/4


def _stretchable(words: str) -> str:
    """A pattern for any of these words, however long each letter is held: "sameee"."""
    return "|".join("".join(f"{letter}+" for letter in word) for word in words.split())


# A signal wherever it stands in the text.
_SIGNAL_WORD = re.compile(
    _stretchable(
        "same samesies smae saem dif difs diferent difrent diferant diferents difernt diferente difers identical yes "
        "yeah yep yup nope nah idk dunno lol lmao rofl omg wtf brb thanks thx sorry hello you your yours youre "
        "mine im ive guess mismo misma igual pareil gleich"
    )
)
# A signal when it is all that was typed, spaces aside.
_SIGNAL = re.compile(
    _stretchable(
        "same thesame notsame sme sam dif diferent no not non yes ya ye yea yah yas ok okay kk hi hey helo bye gg ty "
        "me metoo metwo mineto ditto agree agreed disagree match nomatch matching equal true false right wrong correct "
        "maybe sure notsure noidea noclue dontknow idontknow pass skip next hurry hurryup what why huh hm um "
        "none nothing similar notsimilar other si oui ja nein sim nao tak nie meme anders distinto uguale diverso "
        "да нет одинаково одинаковые разные тоже はい いいえ 同じ おなじ 違う ちがう 是 不是 一样 不一样 相同 不同 "
        "네 아니요 같아 같음 달라 다름 نعم لا"
    )
    + r"|(?:h+[ae]+){2,}h*|(?:lo)+l|i (?:have|hear|got|think|am|do|dont)\b.*"
)
_INSULTS = _stretchable(
    "fuk fck fcuk fuking fcking fking stfu gtfo kys cunt twat wanker whore slut bastard ass arse arsehole dumbass "
    "jackass dick cock penis vagina pussy tits boob rapist fag dyke tranny retard retarded kike spic chink gook "
    "wetback paki nazi hitler idiot moron noob puta puto mierda merde connard scheisse arschloch "
    "хуй сука блять пизда 傻逼 死ね 씨발"
)
_ABUSE = re.compile(
    r"\w*(?:f+u+c+k|b+i+t+c+h|n+i+g+g+(?:e+r|a+(?!rd))|f+a+g+g+o+t|a+s+s+h+o+l+e|d+i+c+k+h+e+a+d|c+o+c+k+s+u+c+k)\w*"
    r"|(?:bull|dip|horse)?s+h+i+t+(?:s|e|y|head|hole)?"
    rf"|(?:{_INSULTS})s?"
)
_INNOCENT = {"shiite", "snigger", "sniggering"}
_ABUSIVE_PHRASE = re.compile(r"\b(?:kill (?:your|ur) ?self|go die|(?:you|u) suck|shut up|screw (?:you|u)|piss off)\b")


@lru_cache(REMEMBERED)
def is_signal(folded: str) -> bool:
    """True if the text as a whole tells the partner the answer, or is small talk."""
    plain = unaccented(folded).replace("'", "")
    squeezed = plain.replace(" ", "")
    if len(squeezed) == 1 and squeezed.isascii():
        return True
    return any(_SIGNAL.fullmatch(form) for form in (plain, squeezed, squeezed.translate(_DISGUISES)))


def is_abusive(text: str) -> bool:
    return bool(_ABUSIVE_PHRASE.search(fold(text))) or any(map(_ABUSE.fullmatch, _words(text) - _INNOCENT))


def check(text: str) -> None:
    """Raise `Refused` unless `text` may be shown to a partner."""
    folded = fold(text)
    if _LINK.search(unicodedata.normalize("NFKC", text).lower()):
        raise Refused("link", "Links and addresses are not passed on. Describe what you hear.")
    if is_abusive(text):
        raise Refused("abuse", "That was not passed on. Keep it friendly, and describe the music.")
    wordless = not any(map(str.isalpha, folded)) and not _MUSICAL_NUMBER.fullmatch(folded)
    if wordless or is_signal(folded) or any(map(_SIGNAL_WORD.fullmatch, _words(text))):
        raise signal_refusal()


def signal_refusal() -> Refused:
    return Refused("signal", "Chat and hints are not passed on. Describe the music: instruments, style, mood.")


def _words(text: str) -> set[str]:
    """The words as typed and with their disguises off: "s4me", "$ame", "s a m e"."""
    words = unaccented(fold(text)).replace("'", "").split()
    if all(len(word) == 1 for word in words):
        words.append("".join(words))
    return {*words, *" ".join([*words, text.lower()]).translate(_DISGUISES).split()}
