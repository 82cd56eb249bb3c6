import pytest
from confusable_homoglyphs.confusables import confusables_data

from upcard.table.seating.names import checked_name, distinct_name, skeleton
from upcard_protocol.codes import Refusal

CYRILLIC_O, CYRILLIC_E = "\u043e", "\u0435"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Robin", "Robin"),
        ("Robin", "ROBIN"),
        ("Robin", "Robin\u200b"),
        ("Robin", "Robin\u3164\u2800"),
        ("Robin", f"R{CYRILLIC_O}bin"),
        ("Robin", "\U0001d411\uff4fbin"),
        ("Bill", "BiI1"),
        ("Sam", "Sarn"),
        ("BOB", "B0B"),
        ("Zoë", "Zoe\u0308"),
        ("Иван", "Ив\u0061н"),
        ("ロボ", "口ボ"),
        ("علي", "علی"),
        ("❤", "❤\ufe0f"),
    ],
)
def test_names_that_look_alike_are_told_apart(first, second):
    assert distinct_name(second, [first]).endswith(" (2)")
    assert distinct_name(first, [second]) == f"{first} (2)"


def test_different_names_in_any_script_are_left_alone():
    names = ["Neil", "Nell", "José", "Jose", "Иван", "李明", "李朋", "می\u200cرود", "👩\u200d🚀"]
    for name in names:
        assert distinct_name(checked_name(name), set(names) - {name}) == name


def test_the_number_is_one_that_nobody_seems_to_have():
    assert distinct_name("Robin", ["Robin", f"R{CYRILLIC_O}bin (2)"]) == "Robin (3)"


@pytest.mark.parametrize(
    "name",
    [
        *("", " ", "\u200b", "\u3164", "\u2800\u2800", "\u0301", "\ufe0f", "\ue000"),
        *("Dealer", "DEALER", "DeaIer", f"D{CYRILLIC_E}aler", "[the dealer]", "Deal\u00ader"),
    ],
)
def test_blank_and_reserved_names_are_refused_and_never_shown(name):
    with pytest.raises(Refusal):
        checked_name(name)
    assert distinct_name(name, []) == "Player"


def test_nearly_all_of_unicodes_confusable_pairs_share_a_skeleton():
    """The rest are characters that Unicode also decomposes, which comes first."""
    pairs = [(text, it["c"]) for text, others in confusables_data.items() for it in others]
    apart = [pair for pair in pairs if skeleton(pair[0]) != skeleton(pair[1])]
    assert len(apart) < len(pairs) / 100
