"""Starting a server's sweeps, and the two jobs that expiry relies on."""

from functools import partial

from upcard.jobs.clock import keep_noting_time
from upcard.jobs.expiry import expiry_steps
from upcard.jobs.guests import Connected, keep_guests_seen
from upcard.jobs.lease import SweepLease
from upcard.jobs.seats import players_have_returned, seat_steps
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables


def start_sweepers(context: Context, tables: Tables, connected: Connected) -> None:
    settings, spawn = context.settings, context.background.spawn
    spawn(keep_noting_time(context.store, settings))
    spawn(keep_guests_seen(context.store, settings, connected))
    steady, answering = (
        partial(players_have_returned, context),
        partial(context.health.answering_for, 0),
    )
    for name, period, may_run, steps in (
        ("seats", settings.seat_sweep_seconds, steady, seat_steps),
        ("expiry", settings.expiry_sweep_seconds, answering, expiry_steps),
    ):
        lease = SweepLease(context, name, period, may_run)
        spawn(lease.keep(partial(steps, context, tables)))
        spawn(lease.warn_while_overdue())
