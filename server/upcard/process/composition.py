"""The composition root: the one place where a casino's parts are built, joined and started."""

from importlib.metadata import version

from upcard.api.casino import Casino, OpenConnection
from upcard.api.handlers.breaks import Breaks
from upcard.api.handlers.coaching import Coaching
from upcard.api.handlers.lobby import Listings
from upcard.api.handlers.passwords import PasswordLogins
from upcard.api.handlers.records import Records
from upcard.api.handlers.registry import handlers_of
from upcard.api.handlers.sign_in import SignIn
from upcard.api.handlers.tournaments import TournamentDesk
from upcard.api.handlers.turns import Turns
from upcard.api.limits.rates import Limiter
from upcard.api.news import PlayerNews
from upcard.history.statistics import running_rtp
from upcard.identity.logins import Logins
from upcard.jobs.drain import Drain
from upcard.jobs.last_seen import keep_noting_sightings
from upcard.jobs.sweepers import start_sweepers
from upcard.lobby.cashier import Cashier
from upcard.lobby.listing import Lobby
from upcard.lobby.quick_seat import QuickSeat
from upcard.odds.analyst import Analyst
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments.registry import Tournaments
from upcard.settings.model import Settings
from upcard_protocol.model import CREDIT, House, Terms


def build_casino(context: Context) -> Casino:
    """It can serve at once, but has no background work until `start_background`."""
    settings, store = context.settings, context.store
    connections: set[OpenConnection] = set()
    tables = Tables(context)
    tournaments = Tournaments(context, tables)
    cashier = Cashier(context, tables)
    lobby = Lobby(context, cashier)
    limits = Limiter(settings)
    analyst = Analyst()
    news = PlayerNews(context, connections)
    sign_in = SignIn(settings, house_of(settings), store, cashier, news, limits)
    handlers = handlers_of(
        sign_in,
        PasswordLogins(settings, Logins(settings, store), sign_in, news, limits),
        Breaks(context.logs, tables, sign_in, news),
        Listings(lobby),
        TournamentDesk(context, tournaments, limits),
        Records(context.logs, cashier.accounts),
        Coaching(settings, store, cashier.accounts, lobby, analyst, Turns(limits.analysis), news),
    )
    return Casino(
        context=context,
        settings=settings,
        tables=tables,
        tournaments=tournaments,
        cashier=cashier,
        lobby=lobby,
        quick_seat=QuickSeat(context, lobby, cashier),
        limits=limits,
        analyst=analyst,
        news=news,
        sign_in=sign_in,
        handlers=handlers,
        connections=connections,
    )


def start_background(casino: Casino) -> None:
    context = casino.context
    supervise = context.background.supervise
    supervise("health", context.health.watch)
    supervise("heartbeats", casino.keep_beating)
    seen = (casino.sightings, casino.connected_players)
    supervise("last seen", lambda: keep_noting_sightings(context.store, context.settings, *seen))
    supervise("news", casino.news.listen)
    supervise("start times", casino.tournaments.keep_starting)
    supervise("rtp", lambda: running_rtp.keep_saving(context.store, context.returns))
    if archive := context.archive:
        Drain(context, archive).start()
    start_sweepers(context, casino.tables, casino.tournaments)


def house_of(settings: Settings) -> House:
    """What a `welcome` tells every client of this casino."""
    stakes = (settings.min_stake * CREDIT, settings.max_stake * CREDIT)
    return House(
        version=version("upcard"),
        contact=settings.contact,
        chips=sorted({chip * CREDIT for chip in settings.chips}),
        rule_sets=[Terms(rules.public(), *stakes) for rules in settings.rules.values()],
        autoplay=settings.autoplay,
        hints=settings.hints,
        chat=settings.chat,
        heartbeat_ms=int(2000 * settings.ping_seconds),
        log_days=settings.log_days,
        organisers=settings.organisers,
        messages_per_second=settings.messages_per_second if settings.rate_limits else None,
    )
