"""Which tags audio cannot carry (Sordo, section 3.1.2).

Two songs that sound alike need not share the language of their lyrics, their owner's opinion or a place in a list.
The rule is narrow on purpose: "spanish guitar", "french horn", "latin", "irish" and "indian" name sounds.
"""

import re

_LANGUAGES = (
    "arabic|cantonese|catalan|chinese|czech|danish|dutch|english|finnish|french|gaelic|german|greek|hebrew|hindi|"
    "hungarian|italian|japanese|korean|latin|mandarin|norwegian|persian|polish|portuguese|romanian|russian|spanish|"
    "swahili|swedish|turkish|ukrainian|urdu|vietnamese"
)
# Alone, these name a musical style at least as often as a language.
_STYLES = "arabic|chinese|greek|latin|persian|turkish"
_WORDS = "lyrics?|language|words|vocals?|singing|speech"
_INAUDIBLE = re.compile(
    rf"(?:(?:not?|non) )?(?:(?!(?:{_STYLES})$)(?:{_LANGUAGES})|(?:sung |lyrics )?in (?:{_LANGUAGES})"
    rf"|(?:{_LANGUAGES}|foreign) (?:{_WORDS}))"
    r"|(?:language|lyrics|title|artist|album|label) ?:.*|lyrics about .*"
    r"|español|français|deutsch|italiano|português"
    r"|seen live|(?:my )?favou?rites?|albums i own|cover(?: song| version)?"
)


def is_audible(tag: str) -> bool:
    """False for a tag that must not be propagated, such as "english" or "sung in french"."""
    return _INAUDIBLE.fullmatch(" ".join(re.split(r"[\s_-]+", tag.casefold())).strip()) is None
