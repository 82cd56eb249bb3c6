"""Players' names: which look alike, look like nothing, or pass for the house.

Look-alikes are found by the skeleton of Unicode's UTS #39, from its table of confusables.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from unicodedata import normalize

import regex
from confusable_homoglyphs.utils import load

from upcard_protocol.codes import ErrorCode, Refusal

RESERVED = ("Dealer", "The Dealer", "The House", "Upcard")
UNNAMED = "Player"

# Two symbols are drawn as nothing, though Unicode gives them no property that says so.
_SPACES = regex.compile(r"[\s\N{BRAILLE PATTERN BLANK}\N{MUSICAL SYMBOL NULL NOTEHEAD}]+")
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}\p{Other}]"
# Emoji, Persian and the Indic scripts are spelled with joiners, selectors and tags.
_SPELLING = r"(?<=\P{ASCII})[\p{Join_Control}\p{Variation_Selector}\p{Block=Tags}]"
_ALL_INVISIBLE = regex.compile(_INVISIBLE)
_STRAY_INVISIBLE = regex.compile(f"(?!{_SPELLING}){_INVISIBLE}")


def tidied(name: str) -> str:
    """The name with single spaces, and no invisible character that its script doesn't need."""
    return " ".join(_STRAY_INVISIBLE.sub("", _SPACES.sub(" ", name)).split())


def folded(name: str) -> str:
    """A form that is the same for every case, spacing and Unicode form.

    Stored keys depend on it.
    """
    return " ".join(normalize("NFKC", normalize("NFKD", name).casefold()).split())


def skeleton(name: str) -> str:
    """A form that is the same for names that look alike."""
    text = _ALL_INVISIBLE.sub("", tidied(name))
    # Prototypes come before case folding too, since "I" passes for "l" and "i" doesn't.
    for form in ("NFD", "NFKD"):
        text = normalize(form, text).translate(_PROTOTYPES)
    text = text.translate(_PROTOTYPES).casefold().translate(_PROTOTYPES).casefold()
    return " ".join(normalize("NFD", text).split())


def objection_to(name: str) -> Refusal | None:
    """Why no player may have this name, or None if they may."""
    if not regex.search(r"[^\p{Mark}\s]", skeleton(name)):
        message = "A name needs a letter, a number or a symbol that can be seen."
        return Refusal(ErrorCode.BAD_MESSAGE, message, "unseen_name")
    if _letters(name) in map(_letters, RESERVED):
        message = "That name is kept for the house. Please choose another."
        return Refusal(ErrorCode.BAD_MESSAGE, message, "reserved_name")
    return None


def checked_name(name: str) -> str:
    if objection := objection_to(name):
        raise objection
    return tidied(name)


def distinct_name(name: str, others: Iterable[str]) -> str:
    """What to show for a player who joins `others`: the second Robin is "Robin (2)"."""
    name = UNNAMED if objection_to(name) else tidied(name)
    taken = {form for other in others for form in _forms(other)}
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(it for it in candidates if taken.isdisjoint(_forms(it)))


@lru_cache(maxsize=4096)
def _forms(name: str) -> tuple[str, str]:
    return skeleton(name), folded(name)


def _letters(name: str) -> str:
    return regex.sub(r"\P{Letter}", "", skeleton(name))


def _prototypes() -> dict[int, str]:
    """Each confusable character, and the text that stands for its whole group.

    The library lists every pair both ways round. A prototype is the one with many partners, or in
    a group of two, the longer or else the lower.
    """
    partners = {
        text.strip("\N{LEFT-TO-RIGHT MARK}"): [it["c"].strip("\N{LEFT-TO-RIGHT MARK}") for it in of]
        for text, of in load("confusables.json").items()
    }
    return {
        ord(text): normalize("NFD", other)
        for text, (other, *more) in partners.items()
        if len(text) == 1
        and not more
        and (len(partners[other]) > 1 or len(other) > 1 or other < text)
    }


_PROTOTYPES = _prototypes()
