"""One gettext catalogue of the page's phrases, read into the form that the page takes."""

import gettext
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from upcard.errors import BadInput
from upcard.files import read_text

Phrases = dict[str, str | dict[str, str]]
"""Translations, by `key_of`. A plural has a text for each of CLDR's categories, such as `one`."""

MODEL_TRANSLATED = "Model-translated"
"""A catalogue's opening comment says this until a person has reviewed it."""

# Babel takes a string's first and last characters for its quotes, whatever they are.
_LINE = re.compile(r'|#.*|(msgctxt |msgid |msgid_plural |msgstr(\[\d\])? )?\s*"([^"\\]|\\.)*"')
_MARKS = re.compile(r"\{\w+\}|</?\w+>|[{}]")
_SAMPLE_COUNTS = (*range(1, 200), 0, 1_000_000)


class Catalogue(NamedTuple):
    locale: Locale
    phrases: Phrases
    is_model_translated: bool


class _EveryEntry(Catalog):
    """Keeps every entry as it was read. Babel merges those that share an id."""

    def __init__(self, locale: Locale | None) -> None:
        super().__init__(locale)
        self.entries: list[Message] = []

    def __setitem__(self, id: str | tuple[str, ...] | list[str], message: Message) -> None:
        if id:
            self.entries.append(message)
        else:
            super().__setitem__(id, message)


def locale_of(tag: str) -> Locale | None:
    try:
        return Locale.parse(tag.strip().replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None


def key_of(message: Message) -> str:
    english = message.id if isinstance(message.id, str) else message.id[0]
    return f"{message.context}\x04{english}" if message.context else english


def read_template(path: Path) -> dict[str, Message]:
    return {key_of(it): it for it in _parsed(path, None).entries}


def read_catalogue(path: Path, template: Mapping[str, Message] | None) -> Catalogue:
    """With a template, an entry that is not in it is refused. Blank and fuzzy ones are skipped."""
    named = locale_of(path.stem)
    file = _parsed(path, named)
    if not isinstance(file.locale, Locale):
        raise BadInput(f"{path} names no language. Name it after one, like it.po or pt_BR.po.")
    if named and named.language != file.locale.language:
        raise BadInput(f"{path} is named for {named}, but its `Language` header is {file.locale}.")
    forms = _plural_forms(file, file.locale, path)
    phrases: Phrases = {}
    lines: dict[str, int | None] = {}
    for entry in file.entries:
        key = key_of(entry)
        texts = [entry.string or ""] if not entry.pluralizable else list(entry.string or ())
        if key in lines:
            raise BadInput(f"{path}, line {entry.lineno}: line {lines[key]} has this phrase too.")
        lines[key] = entry.lineno
        if entry.fuzzy or not any(texts):
            continue
        if fault := _unknown(entry, template) or _mismatch(entry, list(map(str, texts))):
            raise BadInput(f"{path}, line {entry.lineno}: {fault}")
        by_category = {category: str(texts[form % len(texts)]) for category, form in forms.items()}
        phrases[key] = by_category if entry.pluralizable else str(texts[0])
    return Catalogue(file.locale, phrases, MODEL_TRANSLATED in file.header_comment)


def _parsed(path: Path, locale: Locale | None) -> _EveryEntry:
    lines = [line.strip() for line in re.split(r"\r\n?|\n", read_text(path, "a PO file"))]
    for number, line in enumerate(lines, 1):
        if not _LINE.fullmatch(line):
            raise BadInput(
                f'{path}, line {number}: write it like msgid "Hit" or msgstr "Carta", in straight '
                'quotes, and with \\" for a quote in the text.'
            )
    file = _EveryEntry(locale)
    parser = PoFileParser(file, ignore_obsolete=True, abort_invalid=True)
    try:
        parser.parse(lines)
    except PoFileError as error:
        cause = str(error).rpartition(" on ")[0]
        raise BadInput(f"{path}, line {error.lineno + 1}: {cause}.") from None
    except (ValueError, LookupError) as error:
        raise BadInput(f"{path}, line {parser.offset + 1}: can't be read ({error}).") from None
    return file


def _plural_forms(file: Catalog, locale: Locale, path: Path) -> dict[str, int]:
    """Which `msgstr[n]` serves each category, found by trying counts on both rules."""
    try:
        form_for = gettext.c2py(file.plural_expr)
        forms = {locale.plural_form(count): form_for(count) for count in _SAMPLE_COUNTS[::-1]}
    except (ValueError, ArithmeticError) as error:
        raise BadInput(f"{path}: the `Plural-Forms` header is wrong: {error}.") from None
    if not all(0 <= form < file.num_plurals for form in forms.values()):
        raise BadInput(f"{path}: the `Plural-Forms` header picks a form past its `nplurals`.")
    return {"other": file.num_plurals - 1} | forms


def _unknown(entry: Message, template: Mapping[str, Message] | None) -> str | None:
    if template is None:
        return None
    if (known := template.get(key_of(entry))) is None:
        near = [template[it] for it in get_close_matches(key_of(entry)[:500], template, 1, 0.4)]
        hint = "".join(f" The nearest is {_spelled(it)}." for it in near)
        return f"the page has no phrase {_spelled(entry)}.{hint}"
    return None if known.id == entry.id else f"the page has this phrase as {_spelled(known)}."


def _spelled(entry: Message) -> str:
    ids = [entry.id] if isinstance(entry.id, str) else entry.id
    parts = [("msgctxt", entry.context), *zip(("msgid", "msgid_plural"), ids, strict=False)]
    return " ".join(f'{keyword} "{text[:500]}"' for keyword, text in parts if text)


def _mismatch(entry: Message, texts: list[str]) -> str | None:
    """What is wrong with a translation's placeholders or tags.

    A plural may add or drop `{count}`.
    """
    optional = {"{count}"} if entry.pluralizable else set()
    wanted = {*_MARKS.findall(entry.id if isinstance(entry.id, str) else entry.id[-1])}
    for form, text in enumerate(texts):
        found = _MARKS.findall(text)
        if not text.strip():
            return f"msgstr[{form}] is blank." if entry.pluralizable else "msgstr is only spaces."
        if extra := {*found} - wanted - optional:
            return f"the translation has {min(extra)}, which the English doesn't."
        if lacking := wanted - {*found} - optional:
            return f"the translation lacks {min(lacking)}."
        if not re.fullmatch(r"(<(\w+)></\2>)*", "".join(it for it in found if it[0] == "<")):
            return "each tag must be closed before the next opens."
    return None
