"""Joining, fencing, watching and leaving."""

import pytest
from msgspec.structs import replace

from tests.table.room import Room, code_of, who
from upcard.settings.model import StandingTable
from upcard.table.member import Alone, Leaving, Seated, Watching
from upcard.table.messages import Chatted, Close, Command, ForgetName, Join, Remove, Retire, Sweep
from upcard.table.seating.idleness import is_neglected
from upcard.table.snapshot import snapshot_of
from upcard_protocol.events import Departed
from upcard_protocol.requests import (
    BuyIn,
    Leave,
    RemovePlayer,
    ResetStatistics,
    Sit,
    StartTournament,
    Unsit,
)


@pytest.fixture
def room():
    room = Room(watchers_per_table=1000)
    room.seat("ann", 0)
    return room


def seat_of(room, player):
    return type(room.state.member(player).seat)


def test_a_seats_whole_life(room):
    room.join("bob")
    assert seat_of(room, "bob") is Watching
    room.seat("bob", 1)
    assert seat_of(room, "bob") is Seated
    room.bet("ann")
    room.bet("bob")
    assert room.command("bob", Leave) == "gone"
    assert seat_of(room, "bob") is Leaving and room.view.seats[1].away
    assert room.join("bob", resume=True) == "gone"
    room.answer("ann", "stand")
    assert room.state.member("bob") is None and room.paid_back == {"bob": (100_000, "asked")}


def test_a_leaver_who_comes_back_in_time_plays_their_own_hand(room):
    room.seat("bob", 1)
    room.bet("ann")
    room.bet("bob")
    room.command("bob", Leave)
    room.join("bob")
    room.answer("ann", "stand")
    assert room.you("bob").prompt and room.boxes()["bob"] == [1]


def test_a_private_table_is_its_owners_alone():
    room = Room("private")
    room.seat("ann")
    assert seat_of(room, "ann") is Alone and room.state.member("ann").name == ""
    assert code_of(room.join, "bob") == code_of(room.join, "bob", resume=True) == "no_such_table"
    assert code_of(room.command, "ann", Sit, 0) == "illegal_choice"
    room.bet("ann", 0)
    assert code_of(room.command, "ann", Leave) == "hand_in_play"
    assert room.state.deadline is None and room.view.seats == []


@pytest.mark.parametrize("player", ["ann", "watcher"])
def test_only_the_latest_connection_counts(room, player):
    room.join("watcher")
    first, second = who(player), replace(who(player), client=b"phone", connection_id=2, attempt=5)
    assert room.apply(Join(second)) == "done"
    assert room.apply(Command(first, ResetStatistics(room.you(player).seq + 1))) == "displaced"
    assert room.apply(Join(first, resume=True)) == "displaced"
    assert room.apply(Join(replace(second, connection_id=3, attempt=4))) == "displaced"
    assert room.apply(Join(replace(second, connection_id=4, attempt=6), resume=True)) == "done"


def test_watchers_add_nothing_to_what_a_move_writes(room):
    room.bet("ann")
    alone = len(room.snapshot)
    room.run(*(Join(who(f"w{n}"), 1) for n in range(100)))
    assert room.view.watchers == 100 and len(room.snapshot) <= alone + 2
    assert room.run(room.next("ann", ResetStatistics)).roster is None


def test_a_watcher_who_sits_and_stands_is_out_of_the_snapshot_again(room):
    room.join("bob")
    sit = room.next("bob", Sit, 1)
    room.apply(sit)
    assert "bob" in room.state.members and room.state.roster_version == 0
    room.command("bob", Unsit, 1)
    assert "bob" not in room.state.members and room.view.watchers == 1
    assert room.apply(sit) == "repeated" and "bob" not in room.boxes()


def test_a_watchers_refusal_stores_nothing(room):
    room.join("bob")
    room.join("cy")
    version = room.state.version
    assert code_of(room.command, "bob", Sit, 0) == "box_taken"
    assert room.state.version == version


def test_a_dropped_watcher_is_not_counted_resumes_and_at_last_is_forgotten(room):
    room.join("bob")
    room.drop("bob")
    assert room.view.watchers == 0
    assert room.join("bob", resume=True) == "done" and room.view.watchers == 1
    room.connected.discard(who("bob").connection_id)  # His process is killed.
    room.now += 302
    room.apply(Chatted(who("ann")))
    assert is_neglected(room.state, room.settings, room.now)
    room.apply(Sweep())
    assert room.view.watchers == 0 and room.join("bob", resume=True) == "gone"


def test_a_connected_watcher_stays_for_ever(room):
    room.join("bob")
    for _ in range(10):
        room.now += 100
        room.apply(Sweep())
    assert list(room.state.everyone()) == ["bob"]


def test_a_watchers_name_is_distinct_and_can_be_erased(room):
    room.apply(Join(replace(who("bob"), name="Ann"), 1))
    assert room.state.member("bob").name == "Ann (2)" and "bob" in room.state.named()
    room.apply(ForgetName("bob"))
    assert b"Ann (2)" not in room.snapshot + room.roster


@pytest.mark.parametrize("finished", [False, True])
def test_a_name_is_erased_from_standings_after_its_player_has_left(room, finished):
    for box, player in enumerate(["bob"] if finished else ["bob", "cy"], 1):
        room.seat(player, box)
    room.command("ann", StartTournament, "american", 5)
    room.command("bob", Leave)
    assert room.view.tournament.finished == finished and "bob" in room.state.named()
    room.apply(ForgetName("bob"))
    assert b"Bob" not in room.snapshot


def test_a_removed_player_never_gets_back_in_and_the_snapshot_stops_growing(room):
    sizes = []
    for n in range(120):
        room.join(f"p{n:03}")
        room.command("ann", RemovePlayer, f"p{n:03}")
        sizes.append(len(room.snapshot))
    assert code_of(room.join, "p000") == code_of(room.join, "p119") == "table_closed"
    assert sizes[-1] <= sizes[20] + 4 and Departed("p000", "removed") in room.events


def test_a_player_removed_during_a_buy_in_goes_home_with_it(room):
    room.join("bob")
    room.run(room.next("bob", BuyIn, 700))
    room.command("ann", RemovePlayer, "bob")
    assert room.paid_back == {"bob": (700, "removed")} and room.state.member("bob") is None


def test_closing_sends_watchers_home_too_and_is_for_good(room):
    room.join("bob")
    assert room.apply(Close()) == "done"
    assert not room.state.everyone() and Departed("bob", "closed") in room.events
    assert code_of(room.join, "ann") == "table_closed"
    room.apply(Retire())
    assert code_of(room.join, "ann") == "no_such_table"


def test_a_standing_table_opens_again_for_its_next_player():
    room = Room("listed", tables={"high": StandingTable(title="High")})
    room.snapshot = snapshot_of(replace(room.state, standing="high"))
    room.apply(Close())
    assert room.join("ann") == "done" and not room.info.closing


def test_a_table_that_has_changed_is_spared_an_expiry(room):
    room.apply(Close(room.state.version - 1))
    room.apply(Retire())
    assert room.state.status == "open"


def test_only_a_place_that_holds_nothing_is_given_up_to_make_room(room):
    room.join("bob")
    for player in ("ann", "bob"):
        room.apply(Remove(player, "away", if_empty=True))
    assert list(room.state.everyone()) == ["ann"]


def test_a_missed_deadline_drops_a_player_until_a_process_vouches(room):
    room.seat("bob", 1)
    room.connected.discard(who("bob").connection_id)
    room.bet("ann")
    room.time_out()
    assert room.view.seats[1].away
    room.connected.add(who("bob").connection_id)
    room.run()
    assert not room.view.seats[1].away
