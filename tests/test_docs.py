"""The manual's links lead somewhere, and the README leads to every page."""

import re

import pytest

from tests.support import ROOT

MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*MANUAL, *ROOT.glob("*.md"), *ROOT.glob("protocol/*.md"), *ROOT.glob("examples/*/*.md")]


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    return [it for it in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in it]


def anchors(page):
    """The ids that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", it.lower()).replace(" ", "-") for it in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda it: str(it.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    listed = {ROOT / it.partition("#")[0] for it in links(ROOT / "README.md")}
    assert set(MANUAL) - listed == set()
    shown = {(page.parent / it).resolve() for page in PAGES for it in links(page)}
    assert set(ROOT.glob("docs/images/*")) - shown == set()
