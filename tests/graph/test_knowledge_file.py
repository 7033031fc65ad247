import pytest
from support import shared

from sepset import InputError, Knowledge, read_knowledge


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "known.txt").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return read_knowledge(tmp_path / "known.txt")

    return read_text


def test_tiers_are_ordered_by_number_and_comments_are_skipped(read):
    text = """// made up
    /knowledge
    AddTemporal
    10\tspend  "a//b" "x*"
    2 age "home town" // at sign-up
    3

    forbiddirect
    age "home town"
    requiredirect
    age spend
    """
    tiers = [["age", "home town"], ["spend", "a//b", "x*"]]
    assert read(text) == Knowledge(tiers, [("age", "home town")], [("age", "spend")])


def test_a_star_forbids_edges_inside_a_tier_and_a_dash_arrows_past_the_next(read):
    knowledge = read("addtemporal\n1*- a b\n2 c d\n3 e\n4 f")
    assert {a + b for a, b in knowledge.forbidden} == {"ab", "ba", "ae", "af", "be", "bf"}


def test_groups_and_further_tier_structures_become_pairs(read):
    knowledge = read("forbiddengroup\na b\nb c\nrequiredgroup\nd\ne f\ntierstructure time\n1 x\n2* y z")
    assert {a + b for a, b in knowledge.forbidden} == {"ab", "ac", "bc", "yx", "zx", "yz", "zy"}
    assert {a + b for a, b in knowledge.required} == {"de", "df"}
    assert not knowledge.tiers


def test_the_comma_variant_keeps_spaces_in_names(read):
    text = '/knowledge comma\naddtemporal\n1 home town , "a, b"\nrequiredirect\nhome town, pay'
    assert read(text) == Knowledge([["home town", "a, b"]], required=[("home town", "pay")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "empty"),
        ("/knowledge\n1 a b", "line 2: Expected addtemporal"),
        ("addtemporal\na b", "line 2: Expected a tier"),
        ("addtemporal\n1 a\nforbidirect\na b", "line 3: Expected a tier"),
        ("addtemporal\n1 a\n2 a", "line 3: 'a' is in two tiers"),
        ("addtemporal\n1 x*", "line 2: Wildcards"),
        ('addtemporal\n1 "a b', "line 2: .*quotes"),
        ("forbiddirect\na b c", "line 2: Expected two names"),
        ("forbiddengroup\na b", "line 2: A group"),
        ("addtemporal\n1* a b\nrequiredirect\na b", "both requires and forbids"),
        ("addtemporal\n1* " + " ".join(map(str, range(2000))), "line 2: .*limit"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_honoured_is_refused(read, text, message):
    with pytest.raises(InputError, match=rf"known\.txt.*{message}"):
        read(text)


def test_published_files():
    cars = read_knowledge(shared("data", "real", "auto-mpg.knowledge.txt"))
    assert [len(tier) for tier in cars.tiers] == [3, 1, 1, 1, 2]
    assert len(read_knowledge(shared("data", "real", "abalone.knowledge.txt")).forbidden) == 6
    assert len(read_knowledge(shared("data", "real", "sachs.2005.knowledge.txt")).required) == 20
