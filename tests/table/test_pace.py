"""Nobody can hold a shared table up for long, and nobody loses a seat to a short absence."""

import pytest

from tests.table.room import Room, who
from upcard.table.messages import Chatted, Sweep
from upcard.table.modes.betting import own_countdown
from upcard_protocol.codes import Refusal
from upcard_protocol.events import Decided
from upcard_protocol.model import Countdown
from upcard_protocol.requests import BuyIn, Leave, PlayEarly, Sit, SitOut, Unsit


@pytest.fixture
def room():
    room = Room()
    room.seat("ann", 0)
    room.seat("bob", 1)
    return room


def round_without_bob(room, *boxes):
    """Gives how long the table waited for him."""
    room.bet("ann", *boxes)
    waited = 0 if room.state.deal else room.time_out()
    while room.state.deal:
        room.answer("ann", "stand")
    return waited


def test_four_boxes_and_a_dropped_connection_cost_one_time_out(room):
    for box in (2, 3, 4):
        room.command("bob", Sit, box)
    room.bet("ann")
    room.bet("bob")
    room.drop("bob")
    room.answer("ann", "stand")
    assert room.time_out() == 20
    assert room.view.round == 2


def test_a_command_after_a_time_out_brings_the_clock_back(room):
    room.command("ann", Sit, 2)
    room.bet("ann")
    room.bet("bob")
    room.time_out()
    room.command("ann", SitOut, False)
    room.answer("bob", "stand")
    assert room.you("ann").prompt.boxes == (2,)


def test_the_server_hits_eleven_or_less_and_otherwise_stands(room):
    room.shoes[1] = "2S TS 9H 3S 2D 9C 6S 2C"
    room.bet("ann")
    room.bet("bob")
    room.time_out()
    room.time_out()
    decisions = [(it.hand, it.move, it.by_server) for it in room.events if type(it) is Decided]
    assert decisions == [(0, "hit", True), (0, "hit", True), (0, "stand", True), (1, "stand", True)]


def test_the_wait_shrinks_with_each_miss_and_only_a_bet_clears_the_count(room):
    assert [round_without_bob(room) for _ in range(3)] == [15, 5, 5]
    assert room.boxes() == {"ann": [0]}
    assert (room.you("bob").balance, room.you("bob").freed_boxes) == (100_000, [1])
    room.command("bob", Sit, 1)
    assert round_without_bob(room) == 15
    for _ in range(2):
        room.command("bob", Leave)
        room.seat("bob", 1)
        assert round_without_bob(room) == 5
    room.command("bob", Sit, 1)
    room.bet("bob")
    room.bet("ann")
    room.answer("ann", "stand")
    room.answer("bob", "stand")
    assert round_without_bob(room) == 15
    room.join("bob")
    assert round_without_bob(room) == 15


def clock_of(room, player):
    """The seconds that the player's countdown shows."""
    table = room.state
    whole = int(table.deadline.seconds * 1000)
    left = whole - int((room.now - table.deadline.began) * 1000)
    own = own_countdown(table, player, table.member(player), Countdown(left, whole))
    return own and own.remaining_ms / 1000


@pytest.mark.parametrize("how", ["resume", "sit in"])
def test_one_who_comes_back_gets_the_whole_window_once(how):
    room = Room(missed_rounds=9)
    room.seat("ann", 0)
    room.seat("bob", 1)
    waits = []
    for _ in range(2):
        room.drop("bob") if how == "resume" else room.command("bob", SitOut)
        room.now += 6
        waits.append(round_without_bob(room))
        room.join("bob", resume=True) if how == "resume" else room.command("bob", SitOut, False)
        waits += [round_without_bob(room), round_without_bob(room)]
    assert waits == [0, 15, 5, 0, 5, 5]


def test_one_who_comes_back_to_a_kept_box_has_it_until_they_could_bet(room):
    room.drop("bob")
    room.now += 6
    for _ in range(5):
        round_without_bob(room)
    room.now = 1059
    room.join("bob", resume=True)
    room.now = 1061
    room.apply(Sweep())
    assert round_without_bob(room) == 15 and "bob" not in room.boxes()


def test_the_time_of_one_who_sits_again_runs_from_then_and_only_once(room):
    for _ in range(3):
        round_without_bob(room)
    room.seat("cy", 2)
    room.bet("ann")
    room.now += 14
    room.command("bob", Sit, 1)
    assert [clock_of(room, it) for it in ("ann", "bob", "cy")] == [15, 15, 1]
    room.now += 10
    room.command("bob", Unsit, 1)
    room.command("bob", Sit, 1)
    assert clock_of(room, "bob") == 5
    room.command("bob", Leave)
    room.seat("bob", 1)
    assert room.time_out() == 30


def test_each_player_sees_the_time_that_no_other_bet_can_take_from_them(room):
    round_without_bob(room)
    for box, player in enumerate(["cy", "di"], 2):
        room.seat(player, box)
    room.command("di", SitOut)
    room.bet("ann")
    room.now += 4
    assert [clock_of(room, it) for it in ("ann", "bob", "cy", "di")] == [11, 1, 11, None]
    room.bet("cy")
    assert (room.view.phase, clock_of(room, "bob")) == ("betting", 1)


def test_a_quick_seat_fills_the_table_from_the_middle():
    room = Room("listed")
    for player in "abcde":
        room.join(player, take_a_box=True)
    assert [room.boxes()[it] for it in "abcde"] == [[2], [1], [3], [0], [4]]


def test_a_reload_during_the_countdown_costs_no_round(room):
    room.bet("ann")
    room.now += 2
    room.drop("bob")
    window = room.state.deadline
    assert (room.view.phase, window.seconds) == ("betting", 7)
    room.join("bob", resume=True)
    assert room.state.deadline.continues(window) and room.state.deadline.seconds == 15


def test_nobody_waits_for_a_player_who_dropped_long_ago_or_sits_out(room):
    room.seat("cy", 2)
    room.command("cy", SitOut)
    room.drop("bob")
    room.now += 6
    assert round_without_bob(room) == 0


def test_unstaked_boxes_are_freed_after_a_warning(room):
    room.command("bob", Leave)
    for box in (1, 2, 3, 4):
        room.command("ann", Sit, box)
    for _ in range(2):
        round_without_bob(room, 2)
    assert room.you("ann").boxes_at_risk == [0, 1, 3, 4]
    room.command("ann", Unsit, 0)
    room.command("ann", Sit, 0)
    round_without_bob(room, 2)
    assert room.boxes() == {"ann": [2]}


def test_a_dropped_player_keeps_one_box_for_a_minute_however_fast_the_play(room):
    room.command("bob", Sit, 3)
    room.drop("bob")
    for _ in range(10):
        round_without_bob(room)
    room.join("bob", resume=True)
    room.drop("bob")  # This earns no more time.
    room.now = 1059
    room.apply(Sweep())
    assert room.boxes()["bob"] == [1]
    room.now = 1061
    room.apply(Sweep())
    assert "bob" not in room.boxes() and room.you("bob").balance == 100_000


def test_chat_is_activity_and_joining_again_is_not(room):
    room.now += 200
    room.apply(Chatted(who("ann")))
    room.join("bob")
    assert room.you("bob").idle_ms == 101_000
    room.now += 200
    room.apply(Sweep())
    assert list(room.state.everyone()) == ["ann"]
    assert room.paid_back == {"bob": (100_000, "idle")}


def test_a_player_who_only_chats_cannot_keep_a_table_full():
    room = Room()
    room.seat("ann", 0, 1, 2, 3, 4)
    room.now += 301
    room.apply(Chatted(who("ann")))
    room.apply(Sweep())
    assert room.boxes() == {"ann": [0]}


def test_watchers_who_bought_in_and_went_away_give_up_their_places():
    room = Room(watchers_per_table=2)
    for player in ("ann", "bob"):
        room.join(player)
        room.command(player, BuyIn, 1)
    with pytest.raises(Refusal, match="no room"):
        room.join("cy")
    room.drop("bob")
    room.join("cy")
    assert (sorted(room.state.everyone()), room.paid_back) == (["ann", "cy"], {"bob": (1, "away")})


def test_an_early_move_is_secret_changeable_and_played_at_its_hands_turn(room):
    room.shoes[1] = "8S 5S 9H 8D 6S 9C"
    room.bet("ann")
    room.bet("bob")
    seen = room.view
    room.command("bob", PlayEarly, 1, 1, "hit")
    room.command("bob", PlayEarly, 1, 1, "double")
    assert room.view == seen and not room.you("ann").early_moves
    assert [it.choice for it in room.you("bob").early_moves] == ["double"]
    with pytest.raises(Refusal, match="not waiting"):
        room.command("bob", PlayEarly, 1, 0, "hit")
    for choice in ("split", "stand", "stand"):
        room.answer("ann", choice)
    assert Decided(2, "double", 1000, False) in room.events
    assert [seat.net for seat in room.view.seats] == [0, 2000]


@pytest.mark.parametrize("choices", [["split"], ["hit", None]])
def test_an_early_move_that_is_not_offered_or_taken_back_leaves_the_turn(room, choices):
    room.shoes[1] = "8S 5S 9H 8D 6S 9C"
    room.bet("ann")
    room.bet("bob")
    for choice in choices:
        room.command("bob", PlayEarly, 1, 1, choice)
    room.answer("ann", "stand")
    assert room.you("bob").prompt and not room.you("bob").early_moves


def test_a_buy_in_adds_options_to_the_open_prompt():
    room = Room("private")
    room.seat("ann", credits=10)
    room.shoes[1] = "8S 9H 8D 9C"
    room.bet("ann", 0)
    before = room.you("ann").prompt
    room.command("ann", BuyIn, 1000)
    after = room.you("ann").prompt
    assert after.id == before.id
    assert set(after.options) - set(before.options) == {"double", "split"}


def test_a_player_who_sits_down_again_keeps_the_box_until_the_next_deal(room):
    for _ in range(3):
        round_without_bob(room)
    room.command("bob", Sit, 1)
    room.now += 15
    room.apply(Sweep())
    assert room.you("bob").boxes_at_risk == [1]
    room.drop("bob")  # This earns no time.
    round_without_bob(room)
    assert "bob" not in room.boxes()


@pytest.mark.parametrize(("access", "freed"), [("listed", [3]), ("unlisted", [])])
def test_five_who_only_chat_make_room_for_a_watcher_at_a_public_table(access, freed):
    room, players = Room(access), ["ann", "bob", "cy", "di", "ed"]
    for box in (3, 0, 1, 2, 4):
        room.seat(players[box], box)
        room.now += 1
    room.now += 301
    for player in players:
        room.apply(Chatted(who(player)))
    room.apply(Sweep())
    assert room.state.free_boxes() == []
    room.join("flo")
    room.apply(Sweep())
    assert room.state.free_boxes() == freed


def test_taking_a_box_and_standing_up_is_no_way_round_the_limit_on_watchers():
    room = Room("listed", watchers_per_table=2)
    for player in "abcdefghij":
        room.join(player, take_a_box=True)
        room.command(player, Unsit, 2)
    assert list(room.state.everyone()) == ["a", "b", "j"]


def test_a_clock_that_is_set_right_leaves_no_seat_held_until_the_wrong_time(room):
    room.now += 101 * 86_400
    room.command("bob", SitOut, False)
    room.drop("bob")
    room.now = 1010
    room.apply(Sweep())
    for _ in range(3):
        round_without_bob(room)
    room.now = 1100
    room.apply(Sweep())
    assert "bob" not in room.boxes()
    room.now = 1400
    room.apply(Sweep())
    assert room.paid_back["bob"] == (100_000, "idle")
