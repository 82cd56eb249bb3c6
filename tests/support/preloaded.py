"""What every server does first. The process that they are forked from does it once for all."""

import gc
from importlib import import_module

from tests.support.forking import SHORTER_WAITS
from upcard.api.site.assets import casino_files
from upcard.api.site.bundle import Bundle, _gzipped
from upcard.api.site.page import catalogue_files
from upcard.settings.languages import read_languages

for module in (
    "pytest",  # Each fork runs the test runner's script as a module.
    "upcard.admin.app",
    "upcard.cli.serve",
    "upcard.cli.audit",
    "upcard.cli.maintenance.backup",
    "upcard.cli.maintenance.restore",
    "upcard.history.archive.database",
    *SHORTER_WAITS,
):
    import_module(module)

for body in Bundle(casino_files() | catalogue_files(read_languages([]))).files.values():
    _gzipped(body)

gc.freeze()  # A fork that collected these objects would copy every page that holds one.
