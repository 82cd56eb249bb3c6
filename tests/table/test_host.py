import pytest
from msgspec.structs import replace

from tests.table.room import Room, code_of
from upcard.table.messages import Close, ForgetName, Loaded, Remove
from upcard_protocol.events import Departed
from upcard_protocol.model import Clocks
from upcard_protocol.requests import BuyIn, Leave, Play, RemovePlayer, SetTerms, Sit


@pytest.fixture
def room():
    room = Room()
    room.seat("ann", 0)
    room.seat("bob", 1)
    return room


def test_the_host_is_the_opener_and_then_whoever_has_sat_longest():
    room = Room()
    room.join("cy")
    room.seat("bob", 4)
    room.seat("ann", 0)
    room.command("cy", Sit, 1)
    assert code_of(room.command, "bob", SetTerms, min_stake=500) == "not_host"
    room.command("ann", Leave)
    assert room.view.host == "bob"


def test_the_opener_is_host_whenever_they_are_there_and_cannot_be_removed(room):
    room.command("ann", Leave)
    room.now += 86_400
    assert (room.view.host, room.info.opener) == ("bob", "ann")
    room.join("ann")
    assert room.view.host == "ann"
    room.drop("ann")
    hosts = []
    for seconds in (59, 1):
        room.now += seconds
        room.run()
        hosts.append(room.view.host)
    assert hosts == ["ann", "bob"]
    assert code_of(room.command, "bob", RemovePlayer, "ann") == "not_host"
    room.join("ann", resume=True)
    assert room.view.host == "ann"
    assert code_of(room.command, "bob", SetTerms, min_stake=500) == "not_host"


def test_a_stand_in_who_has_gone_has_a_stand_in_too(room):
    room.seat("cy", 2)
    room.command("ann", Leave)
    room.drop("bob")
    room.now += 60
    room.run()
    assert room.view.host == "cy"


def test_an_erased_opener_is_named_nowhere(room):
    room.command("ann", Leave)
    assert "ann" in room.state.named()
    room.apply(ForgetName("ann"))
    assert "ann" not in room.state.named()


def test_terms_saved_in_mid_round_add_up_and_are_shown_until_they_hold(room):
    room.bet("bob")
    room.command("ann", SetTerms, min_stake=2500)
    room.command("ann", SetTerms, bet_seconds=30)
    waiting = room.info
    assert (waiting.terms.min_stake, waiting.next_terms.min_stake) == (100, 2500)
    room.time_out()
    room.answer("bob", "stand")
    assert (room.info.terms, room.info.clocks) == (waiting.next_terms, Clocks(30, 10, 20))
    assert room.info.next_terms is None


def test_a_removed_player_is_not_counted_as_watching(room):
    room.run(room.next("ann", RemovePlayer, "bob"))
    assert room.state.members["bob"].transfer
    assert room.view.watchers == room.state.watchers() == 0


def test_a_watcher_stays_for_the_state_that_ends_a_closing_tables_last_round(room):
    room.join("cy")
    room.command("bob", Leave)
    room.bet("ann")
    room.apply(Close())
    room.run(room.next("ann", Play, room.you("ann").prompt.id, "stand"))
    assert room.view.last and room.state.member("cy")
    room.apply(Loaded(0))
    assert (room.state.status, room.state.everyone()) == ("closed", {})


def test_a_listed_table_has_no_host():
    room = Room("listed")
    room.seat("ann", 0)
    assert code_of(room.command, "ann", SetTerms, min_stake=500) == "not_host"


def test_the_hosts_terms_hold_from_the_next_round(room):
    room.command("bob", Sit, 2)
    room.bet("bob")
    room.command("ann", SetTerms, min_stake=2500, boxes_per_player=1, decision_seconds=7)
    room.bet("ann", credits=10)
    assert room.state.deadline.seconds == 20
    for player in ("ann", "bob", "bob"):
        room.answer(player, "stand")
    assert (room.info.terms.min_stake, room.info.clocks) == (2500, Clocks(15, 10, 7))
    assert (room.info.terms.rules.boxes_per_player, room.boxes()["bob"]) == (1, [1])
    assert code_of(room.bet, "ann", credits=10) == "bad_stake"


@pytest.mark.parametrize(
    "terms",
    [
        {"max_stake": 50_100},
        {"min_stake": 0},
        {"min_stake": 150},
        {"min_stake": 900, "max_stake": 800},
    ],
)
def test_stakes_stay_within_the_houses_limits(room, terms):
    assert code_of(room.command, "ann", SetTerms, **terms) == "bad_stake"


def test_a_removed_players_hands_are_played_and_their_balance_goes_home(room):
    room.shoes[1] = "TS TS 9H TS TS 9C"
    room.bet("ann")
    room.bet("bob")
    room.command("ann", RemovePlayer, "bob")
    assert not room.paid_back
    room.answer("ann", "stand")
    assert room.paid_back == {"bob": (101_000, "removed")}
    assert Departed("bob", "removed") in room.events
    assert code_of(room.join, "bob") == "table_closed"


def test_a_table_closes_after_its_round(room):
    room.bet("ann")
    room.bet("bob")
    room.apply(Close())
    assert room.info.closing and code_of(room.join, "cy") == "table_closed"
    room.answer("ann", "stand")
    room.answer("bob", "stand")
    assert room.paid_back == dict.fromkeys(["ann", "bob"], (100_000, "closed"))
    assert room.state.status == "closed"
    assert code_of(room.join, "ann") == "table_closed"


def test_the_operator_can_send_home_a_private_player_in_mid_hand():
    room = Room("private")
    room.seat("ann")
    room.bet("ann", 0)
    room.apply(Remove("ann", "banned", if_empty=True))
    assert room.you("ann").prompt
    room.apply(Remove("ann", "banned"))
    assert room.paid_back == {"ann": (100_000, "banned")}


def test_a_withdrawn_game_finishes_its_round_and_takes_no_more_bets():
    room = Room("private")
    room.seat("ann")
    room.bet("ann", 0)
    room.settings = replace(
        room.settings, rules={"atlantic-city": room.settings.rules["atlantic-city"]}
    )
    room.answer("ann", "stand")
    assert code_of(room.bet, "ann", 0) == code_of(room.command, "ann", BuyIn, 1) == "no_such_rules"
    assert room.info.closing
    room.command("ann", Leave)
    assert room.paid_back == {"ann": (100_000, "asked")}


def test_a_new_epoch_voids_the_round_and_draws_a_new_seed_under_a_new_number(room):
    room.bet("ann")
    room.bet("bob")
    before = room.view
    room.apply(Loaded(5))
    after = room.view
    assert after.last.void and after.last.commitment == before.commitment != after.commitment
    assert after.round > before.round + 1000 and room.you("ann").balance == 100_000
    room.apply(Loaded(5))
    assert room.view == after


def test_a_removal_outlasts_a_damaged_roster(room):
    room.command("ann", RemovePlayer, "bob")
    for _ in range(2):
        room.roster = b"damaged"
        assert code_of(room.join, "bob") == "table_closed"
