"""Starting a server's sweepers."""

from functools import partial

from upcard.jobs.expiry import sweep_expired
from upcard.jobs.lease import SweepLease
from upcard.jobs.seats import sweep_seats
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables


def start_sweepers(context: Context, tables: Tables) -> None:
    settings = context.settings
    for name, period, sweep in (
        ("seats", settings.seat_sweep_seconds, sweep_seats),
        ("expiry", settings.expiry_sweep_seconds, sweep_expired),
    ):
        lease = SweepLease(context, name, period)
        context.background.spawn(lease.keep(partial(sweep, context, tables)))
