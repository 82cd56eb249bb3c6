"""The page keeps players still while a tournament's boxes move. This needs Node, and no browser."""

import json
import subprocess

from tests.support import ROOT

MODULE = (ROOT / "server/upcard/web/tournament/seats.js").as_uri()


def call(function, *arguments):
    script = f"""import {{ {function} }} from "{MODULE}";
        console.log(JSON.stringify({function}(...{json.dumps(arguments)})));"""
    return json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script]))


def state(*, last, now):
    """One player's box in the round that has just ended, and in the next."""
    return {
        "events": [{"type": "stake", "box": last}, {"type": "end"}, {"type": "stake", "box": now}],
        "view": {
            "tournament": {"first_seat": 3, "last_first_seat": 1},
            "seats": [{"boxes": [now]}],
            "last": {"hands": [{"box": last}]},
        },
        "you": {"last_stakes": [{"box": now}]},
    }


def test_a_player_is_drawn_at_one_seat_in_the_last_round_and_the_next():
    assert call("bySeat", state(last=1, now=4)) == state(last=2, now=2)


def test_a_bet_at_a_seat_is_sent_for_the_box_that_is_there():
    view = state(last=1, now=4)["view"]
    assert call("byBox", [{"box": 2, "amount": 1000}], view) == [{"box": 4, "amount": 1000}]
