"""Each check on the page's text fails when it should."""

import ast
import json
import re
import subprocess

import pytest

from scripts.catalogues import blanks, faults, phrases_in, rewrite
from tests.support import ROOT
from upcard.errors import BadInput
from upcard.odds.charts.notes import ASSUMPTIONS, FAULTS
from upcard_protocol.codes import ErrorCode

pytestmark = pytest.mark.slow

WEB = ROOT / "server/upcard/web"

SKIPPING = [
    'const a = "Sit out";',
    "html`<p>sit out</p>`;",
    'html`<p aria-label="close" />`;',
    'html`<p>${a ? "won" : "lost"}</p>`;',
    "html`<p title=${`box ${a}`} />`;",
    "notify(`${a} has left`);",
    'tell("seat", "freed");',
    "const b = { Stakes: 1 };",
    't("You {how}", { how: "won" });',
    "t(a);",
    't("Box {box}");',
    "a.toFixed(2);",
    "notify(error.message);",
]
PASSING = ['html`<p class="row wide">${t("Box {box}", { box: 1 })}</p>`;', 'tell("seat");']


def test_text_that_skips_the_catalogue_is_refused_by_the_linter():
    name = WEB / "sample.js"
    command = ["npx", "eslint", "--format=json", "--stdin", "--stdin-filename", name]
    code = "\n".join(SKIPPING + PASSING)
    done = subprocess.run(command, input=code, text=True, capture_output=True, cwd=ROOT)
    problems = json.loads(done.stdout)[0]["messages"]
    ours = {it["line"] for it in problems if re.match("phrases/|no-restricted", it["ruleId"])}
    assert ours == set(range(1, len(SKIPPING) + 1))


def test_a_missing_unused_or_mismatched_phrase_is_found_and_a_merge_mends_it(tmp_path):
    (tmp_path / "page.js").write_text('t("Box {box}"); tn(n, "{count} deck", "{count} decks");')
    (tmp_path / "upcard.pot").touch()
    (german := tmp_path / "de.po").write_text('msgid ""\nmsgstr "Language: de\\n"\n')
    phrases = phrases_in(tmp_path)
    assert "de.po: missing: Box {box}" in list(faults(phrases, tmp_path))
    assert blanks(phrases, tmp_path)["{count} deck"]["de"] == ["", ""]

    with pytest.raises(BadInput, match=r"lacks \{box}"):
        rewrite(phrases, tmp_path, {"Box {box}": {"de": "Box"}})
    filled = {
        "Box {box}": {"de": "Feld {box}"},
        "{count} deck": {"de": ["1 Deck", "{count} Decks"]},
    }
    rewrite(phrases, tmp_path, filled)
    assert (list(faults(phrases, tmp_path)), blanks(phrases, tmp_path)) == ([], {})

    fewer = {"Box {box}": phrases["Box {box}"]}
    unused, unknown = faults(fewer, tmp_path)
    assert "unused: {count} deck" in unused
    assert 'has no phrase msgid "{count} deck"' in unknown
    german.write_text(german.read_text().replace("Feld {box}", "Feld {feld}"))
    assert "has {feld}, which the English doesn't" in next(faults(phrases, tmp_path))


def keys_of(table, module):
    body = re.search(rf"const {table} = \{{\n(.*?)\n\}};", (WEB / module).read_text(), re.S)[1]
    return set(re.findall(r'^  "?([a-z][a-z_ ]*)"?:', body, re.M))


def details_raised():
    for path in (ROOT / "server").rglob("*.py"):
        if "ErrorCode." not in (source := path.read_text()):
            continue
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Call(
                    args=[ast.Attribute(ast.Name("ErrorCode"), code), _, ast.Constant(str(detail))]
                ):
                    yield f"{code.lower()} {detail}"


def test_the_page_words_every_code_that_the_server_sends():
    details = set(details_raised())
    assert "bad_login short_password" in details
    assert {*ErrorCode, *details} - keys_of("WORDING", "ui/errors.js") == set()
    assert keys_of("FAULTS", "dialogs/autoplay/chart-text.js") == set(FAULTS)
    assert keys_of("ASSUMPTIONS", "dialogs/autoplay/chart-text.js") == set(ASSUMPTIONS)
