import pytest
from support import shared

from sepset import InputError, Knowledge, read_knowledge
from sepset.graph.constraints import Constraints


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
        ("addtemporal\n1 * a b", "line 2: .*straight after its number"),
        ("addtemporal\n1 a\n2* *", "line 3: .*List its names"),
        ('{"exogenus": ["a"]}', "Did you mean 'exogenous'"),
        ('{"tiers": 3}', "tiers must be a list"),
        ('{"tiers": [', "line 1: It is not valid JSON"),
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


def test_wildcards_stand_for_the_columns_that_they_match(read):
    names = ["x1", "x2", "y.1", "y01", "z", "id"]
    wild = read("addtemporal\n1* x*\n2 *\n3 z\nforbiddirect\n* id\nrequiredirect\ny.* z")
    spelt = read(
        "addtemporal\n1* x1 x2\n2 y.1 y01 id\n3 z\nforbiddengroup\nx1 x2 y.1 y01 z\nid\nrequiredirect\ny.1 z"
    )
    found, expected = Constraints(wild, names), Constraints(spelt, names)
    assert (found.allowed == expected.allowed).all()
    assert found.required == expected.required == [(2, 4)]


@pytest.mark.parametrize("name", ["known.json", "known.txt"])
def test_saved_knowledge_reads_back_equal(name, tmp_path):
    tiers = [["home town", "größe", "//a", "tierstructure"], ["x*", "*y", "a,b", "-1"]]
    for known in (Knowledge(), Knowledge(tiers, [("x*", "x*"), ("tierstructure", "c")], [("größe", "c")])):
        known.save(tmp_path / name)
        assert read_knowledge(tmp_path / name) == known


@pytest.mark.parametrize(
    "known",
    [
        Knowledge(exogenous=["a"], outcomes=["b"]),
        Knowledge([["a"], "*"]),
        Knowledge([['a"b'], ["c"]]),
        Knowledge(forbidden=[("a\nb", "c")]),
    ],
)
def test_only_json_holds_all_knowledge(known, tmp_path):
    with pytest.raises(InputError, match=r"Save it as \.json"):
        known.save(tmp_path / "known.txt")
    known.save(tmp_path / "known.json")
    assert read_knowledge(tmp_path / "known.json") == known


def test_published_files():
    cars = read_knowledge(shared("data", "real", "auto-mpg.knowledge.txt"))
    assert [len(tier) for tier in cars.tiers] == [3, 1, 1, 1, 2]
    assert len(read_knowledge(shared("data", "real", "abalone.knowledge.txt")).forbidden) == 6
    assert len(read_knowledge(shared("data", "real", "sachs.2005.knowledge.txt")).required) == 20
