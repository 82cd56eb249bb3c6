"""The page's languages: those that come with it, and what the operator's catalogues add."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from babel import Locale
from babel.core import get_global, parse_locale

from upcard.errors import BadInput
from upcard.settings.catalogue import Catalogue, locale_of, read_catalogue, read_template

FOLDER = Path(__file__).parents[1] / "web/language/catalogues"
TEMPLATE = FOLDER / "upcard.pot"

Languages = dict[str, Catalogue]
"""The catalogues, by BCP 47 tag."""


def read_languages(translations: Iterable[str]) -> Languages:
    """The built-in languages, changed by the operator's files.

    A later file wins, and one for a new region starts from the nearest language.
    """
    languages = dict(_built_in())
    for path in translations:
        own = read_catalogue(Path(path), read_template(TEMPLATE))
        if not own.phrases:
            raise BadInput(f"{path} translates no phrase.")
        tag = _nearest(own.locale, languages)
        if tag is None:
            languages[_tag_of(own.locale)] = own
            continue
        base = languages[tag]
        locale = base.locale if _in_full(base.locale) == _in_full(own.locale) else own.locale
        is_model_translated = own.is_model_translated or (
            base.is_model_translated and not base.phrases.keys() <= own.phrases.keys()
        )
        phrases = base.phrases | own.phrases
        languages[_tag_of(locale)] = Catalogue(locale, phrases, is_model_translated)
    return languages


def default_tag(language: str, languages: Languages) -> str:
    """The tag of the language that the `language` setting names."""
    locale = locale_of(language)
    if tag := locale and _nearest(locale, languages):
        return tag
    raise BadInput(
        f"`language`: the page has no {language[:40]!r}. Choose from {', '.join(languages)}, or "
        "add a catalogue to `translations`."
    )


@cache
def _built_in() -> Languages:
    files = [read_catalogue(path, None) for path in sorted(FOLDER.glob("*.po"))]
    return {_tag_of(it.locale): it for it in (Catalogue(Locale("en"), {}, False), *files)}


def _tag_of(locale: Locale) -> str:
    return str(locale).replace("_", "-")


def _in_full(locale: Locale) -> tuple[str, str | None, str | None]:
    """The language, script and region, with the likeliest for those that are left out."""
    likely = get_global("likely_subtags")
    name = likely.get(str(locale)) or likely.get(locale.language) or locale.language
    _, region, script, *_ = parse_locale(name)
    return locale.language, locale.script or script, locale.territory or region


def _nearest(locale: Locale, languages: Languages) -> str | None:
    """The tag with the same region, or else the same language and script, as on the page."""
    wanted = _in_full(locale)
    offered = [(tag, _in_full(it.locale)) for tag, it in languages.items()]
    return next((tag for n in (3, 2) for tag, full in offered if full[:n] == wanted[:n]), None)
