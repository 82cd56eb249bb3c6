"""Starting a server's sweepers."""

from functools import partial

from upcard.jobs.expiry import sweep_expired
from upcard.jobs.lease import SweepLease
from upcard.jobs.seats import sweep_seats
from upcard.runtime.services import Services
from upcard.runtime.tables import Tables


def start_sweepers(services: Services, tables: Tables) -> None:
    settings = services.settings
    for name, period, sweep in (
        ("seats", settings.seat_sweep_seconds, sweep_seats),
        ("expiry", settings.expiry_sweep_seconds, sweep_expired),
    ):
        shift = SweepLease(services, name, period)
        services.background.spawn(shift.keep(partial(sweep, services, tables)))
