"""Starting a server's sweepers."""

from functools import partial

from upcard.services import Services
from upcard.table.tables import Tables
from upcard.upkeep.expiry import sweep_expired
from upcard.upkeep.seats import sweep_seats
from upcard.upkeep.shift import Shift


def start_sweepers(services: Services, tables: Tables) -> None:
    settings = services.settings
    for name, period, sweep in (
        ("seats", settings.seat_sweep_seconds, sweep_seats),
        ("expiry", settings.expiry_sweep_seconds, sweep_expired),
    ):
        shift = Shift(services, name, period)
        services.background.spawn(shift.keep(partial(sweep, services, tables)))
