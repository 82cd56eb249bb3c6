"""Tables as documents."""

from upcard.formats import Kind
from upcard.table import format_1
from upcard.table.state import TableState

TABLES = Kind("table", TableState, {format_1.TableState: format_1.migrate})
