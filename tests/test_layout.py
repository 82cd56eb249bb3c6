"""What no linter holds: one meaning for each class name, and no import circle in JavaScript."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import upcard
import upcard_protocol

SERVER, CLIENT = Path(upcard.__file__).parent, Path(upcard_protocol.__file__).parent / "js"


def test_no_two_classes_have_one_name():
    """Only migrations repeat a name, for the same row in an earlier format."""
    files = defaultdict(list)
    for path in SERVER.rglob("*.py"):
        if not path.is_relative_to(SERVER / "migrations"):
            for name in re.findall(r"^class _?(\w+)", path.read_text(), re.MULTILINE):
                files[name].append(str(path.relative_to(SERVER)))
    assert "Dealer" in files
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}


def test_no_javascript_module_leads_back_to_itself():
    """It counts `import()` and the types that JSDoc imports, which ESLint's plugins don't see."""
    imports = {
        path: {
            (path.parent / name).resolve()
            for name in re.findall(r'(?:from |import[ (])"(\.[^"]+)"', path.read_text())
        }
        for root in (SERVER, CLIENT)
        for path in root.resolve().rglob("*.js")
        if "vendor" not in path.parts
    }
    play = (SERVER / "web/play").resolve()
    betting = imports[play / "betting/betting.js"]
    assert play / "shown-table.js" in betting  # It imports only the type.
    TopologicalSorter(imports).prepare()
