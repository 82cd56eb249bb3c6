"""Starting a server's sweeps, the clock's guard and the purge."""

from collections.abc import Callable
from functools import partial

from upcard.jobs.expiry import expiry_steps
from upcard.jobs.lease import SweepLease, SweepSteps
from upcard.jobs.seats import players_have_returned, seat_steps
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments.registry import Tournaments
from upcard.store.purging import keep_purging


def start_sweepers(context: Context, tables: Tables, tournaments: Tournaments) -> None:
    settings, store, supervise = context.settings, context.store, context.background.supervise
    supervise("clock", context.clock.keep_noting)
    supervise("purge", partial(keep_purging, store))

    def start(name: str, period: float, may_run: Callable[[], bool], steps: SweepSteps) -> None:
        lease = SweepLease(context, name, period, may_run)
        supervise(f"{name} sweep", partial(lease.keep, steps))
        supervise(f"{name} watch", lease.warn_while_overdue)

    seats = partial(seat_steps, context, tables, tournaments)
    start("seats", settings.seat_sweep_seconds, partial(players_have_returned, context), seats)
    expiry = partial(expiry_steps, context, tables)
    start("expiry", settings.expiry_sweep_seconds, partial(context.health.answering_for, 0), expiry)
