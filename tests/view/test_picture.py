import itertools
import math
import os
import re
import xml.etree.ElementTree as ElementTree

import networkx
import numpy as np
import pygraphviz
import pytest
from support import ROOT, random_dag, run_command

import sepset
from sepset.simulate import random_dag as sized_dag
from sepset.view.drawn import draw
from sepset.view.graphviz import has_fonts
from sepset.view.layout import lay_out
from sepset.view.picture import Picture
from sepset.view.scene import Scene, graph_scene
from sepset.view.style import box_size


def groups(picture, prefix):
    """The drawn variables ("v") or links ("e"), by their tooltips."""
    found = ElementTree.fromstring(picture._repr_svg_()).iterfind(".//{*}g")
    return {g.findtext("{*}title"): g for g in found if re.fullmatch(rf"{prefix}\d+", g.get("id"))}


def label(group):
    """Graphviz keeps a run of spaces by making them unbreakable."""
    return "".join(text.text for text in group.iterfind("{*}text")).replace("\xa0", " ")


def test_names_stay_text(odd_table):
    names = [
        *odd_table.columns,
        "<<b>x</b>>",
        "%1",
        "a  b",
        "node",
        '"]; x -> y [',
        "&#60;",
        "日本",
        "x" * 70,
    ]
    picture = draw(sepset.Graph(names, itertools.pairwise(names)))
    assert {title: label(group) for title, group in groups(picture, "v").items()} == dict(zip(names, names))
    assert not re.search("</script|<b>|<!--", picture._repr_svg_())


def test_control_characters_are_spelled_out_and_a_huge_name_is_cut():
    drawn = groups(draw(sepset.Graph(["a\nb", "\0\x1b", "\ud800", "long " * 20_000])), "v")
    *short, huge = map(label, drawn.values())
    assert short == ["a\\nb", "\\x00\\x1b", "\\ud800"]
    assert len(huge) < 130


def look(group):
    """Whether the line is solid, and which of its ends have a filled head, a hollow one or a ring."""
    heads = ["hollow" if head.get("fill") == "none" else "filled" for head in group.iterfind("{*}polygon")]
    line = "broken" if "stroke-dasharray" in group.find("{*}path").attrib else "solid"
    return line, *heads, *["ring"] * len(group.findall("{*}ellipse"))


def test_only_claimed_arrows_have_heads_and_width_and_label_follow_strength(shaky_result):
    drawn, claimed = groups(shaky_result.draw(), "e"), shaky_result.claimed
    assert claimed.directed and len(claimed.directed) < len(shaky_result.graph.directed)
    strengths = {frozenset(row[:2]): row for row in shaky_result.strengths().itertuples(index=False)}
    titles = {frozenset(title.split()[::2]): title for title in drawn}
    widths = {}
    for a, b, kind in claimed.edges:
        title, strength = titles[frozenset((a, b))], strengths[frozenset((a, b))]
        group = drawn.pop(title)
        assert look(group) == (("solid", "filled") if kind == "->" else ("solid",))
        assert title == f"{a} → {b}" if kind == "->" else "—" in title
        assert label(group) == {"+": "+", "-": "−", "curved": "~"}[strength.sign]
        widths[abs(strength.partial_correlation)] = float(group.find("{*}path").get("stroke-width", 1))
    assert [widths[size] for size in sorted(widths)] == sorted(widths.values())
    assert len(set(widths.values())) > 3
    assert drawn.keys() == {"{} — {}".format(*link.pair) for link in shaky_result.weak_links[:5]}


def test_the_legend_says_what_is_drawn_and_no_more(shaky_result, odd_result):
    assert all(words in shaky_result._repr_svg_() for words in ("firm", "not settled", "no edge", "stronger"))
    assert "presumed" not in odd_result._repr_svg_()
    assert "stronger" not in odd_result.graph._repr_svg_()
    assert "p&#45;value" in sepset.load(ROOT / "tests/results/saved/v1-peel.json")._repr_svg_()


def test_weak_edges_can_be_left_out(shaky_result):
    sizes = shaky_result.strengths().partial_correlation.abs()
    picture = shaky_result.draw(min_strength=0.6)
    assert 0 < len(groups(picture, "e")) == (sizes >= 0.6).sum() < len(sizes)
    assert f"Hidden: {(sizes < 0.6).sum()} weaker than 0.6" in picture._repr_svg_()
    with pytest.raises(sepset.InputError, match="no strengths"):
        sepset.discover(sized_dag(8)).draw(min_strength=0.1)


@pytest.mark.parametrize("filler", [0, 120])
def test_each_mark_of_a_pag_has_its_own_shape(filler):
    """In layers, and in the layout of a large graph."""
    chain = [(f"n{i}", f"n{i + 1}" if i + 1 < filler else "a", "->") for i in range(filler)]
    edges = [("a", "b", "->"), ("b", "c", "o->"), ("c", "d", "<->"), ("d", "e", "o-o")]
    picture = draw(sepset.Graph([*"abcde", *(edge[0] for edge in chain)], edges=edges + chain, pag=True))
    drawn = groups(picture, "e")
    assert [look(drawn[title]) for title in ("a → b", "b → c", "c ← ? → d", "d — e")] == [
        ("solid", "filled"),
        ("solid", "filled", "ring"),
        ("solid", "filled", "filled"),
        ("solid", "ring", "ring"),
    ]
    assert list(map(label, groups(picture, "q").values())) == ["?"]


def test_lags_are_labels_loops_are_drawn_and_own_lags_are_left_out():
    lagged = [("a", "a", 1), ("a", "b", 1), ("a", "b", 3), ("b", "a", 2)]
    drawn = groups(draw(sepset.Graph("abc", [("b", "c")], lagged=lagged)), "e")
    assert {title: label(group) for title, group in drawn.items()} == {
        "b → c": "",
        "a → b (1 step later)": "1 step",
        "a → b (3 steps later)": "3 steps",
        "b → a (2 steps later)": "2 steps",
    }


def test_tiers_are_rows(odd_table):
    names = list(odd_table.columns)
    tiers = [[names[0], names[1], names[8]], [names[2], names[3], names[5]], [names[4], names[7]]]
    drawn = groups(sepset.discover(odd_table, "pc-stable", knowledge=sepset.Knowledge(tiers)).draw(), "v")
    heights = [{float(drawn[name].find("{*}text").get("y")) for name in tier} for tier in tiers]
    assert list(map(len, heights)) == [1, 1, 1]
    assert min(heights[0]) < min(heights[1]) < min(heights[2])


@pytest.mark.parametrize(("size", "degree"), [(12, 5), (60, 1), (60, 4), (300, 1), (300, 4)])
@pytest.mark.parametrize("tiers", [0, 3])
def test_no_box_covers_another_and_every_link_is_routed(size, degree, tiers):
    dag = sized_dag(size, degree=degree, seed=size)
    order = list(networkx.topological_sort(dag.to_networkx()))[: size * 3 // 4]
    rows = tuple(("Tier", tuple(row.tolist())) for row in np.array_split(order, 3))[:tiers]
    scene = graph_scene(dag)
    layout = lay_out(Scene(scene.boxes, scene.links, [], rows))
    assert layout.curves.keys() == set(scene.links)
    centres = np.array([layout.boxes[name] for name in dag.nodes])
    halves = np.array([box_size(name) for name in dag.nodes]) / 2
    assert (abs(centres[:, None] - centres) < halves[:, None] + halves).all(axis=2).sum() == size
    for (_, upper), (_, lower) in itertools.pairwise(rows):
        assert min(layout.boxes[name][1] for name in upper) > max(layout.boxes[name][1] for name in lower)


def test_lines_without_a_direction_never_push_an_arrow_uphill():
    for seed in range(5):
        scene, rng = graph_scene(sized_dag(12, degree=4, seed=seed)), np.random.default_rng(seed)
        links = [
            link if rng.random() < 0.6 else link._replace(start=link.end, end=link.start, style="related")
            for link in scene.links
        ]
        layout = lay_out(Scene(scene.boxes, links))
        for link in links:
            start, end, curve = layout.boxes[link.start], layout.boxes[link.end], layout.curves[link]
            assert link.style == "related" or start[1] > end[1]
            assert math.dist(curve.places["e"], end) < math.dist(curve.places["e"], start)


def test_signs_are_drawn_on_links_within_a_tier():
    """Graphviz aborts the process on some of these, if it is left to place the labels."""
    for seed in range(6):
        scene = graph_scene(sized_dag(30, degree=6, seed=seed))
        names, links = list(scene.boxes), [link._replace(sign="+") for link in scene.links]
        rows = ("Tier 1", tuple(names[:15])), ("Tier 2", tuple(names[15:]))
        drawn = groups(Picture(Scene(scene.boxes, links, [], rows)), "e")
        assert list(map(label, drawn.values())) == ["+"] * len(links)


@pytest.mark.parametrize("steps", [1, 2])
def test_around_keeps_what_networkx_finds_within_reach(steps):
    result = sepset.discover(sized_dag(30, degree=2.5, seed=5))
    skeleton, centres = result.graph.to_networkx().to_undirected(), result.graph.nodes[:2]
    near = {name for centre in centres for name in networkx.ego_graph(skeleton, centre, steps)}
    picture = result.draw(around=centres, steps=steps)
    assert groups(picture, "v").keys() == near
    assert len(groups(picture, "e")) == skeleton.subgraph(near).number_of_edges()


def test_bad_drawing_requests_are_refused(odd_result, tmp_path):
    for options, message in [
        ({"around": "grosse"}, "Unknown variable"),
        ({"around": []}, "names no variable"),
        ({"around": "größe", "steps": 0}, "at least 1"),
        ({"steps": 2}, "give around too"),
        ({"min_strength": 30}, "from 0 to 1"),
        ({"min_strength": float("nan")}, "from 0 to 1"),
    ]:
        with pytest.raises(sepset.InputError, match=message):
            odd_result.draw(**options)
    with pytest.raises(sepset.InputError, match=r"\.svg, \.png, \.pdf"):
        odd_result.draw().save(tmp_path / "picture.jpg")


def test_a_notebook_shows_a_large_graph_around_its_busiest_variable():
    dag = sized_dag(150, seed=0)
    assert len(groups(dag, "v")) == 1 + max(degree for _, degree in dag.to_networkx().degree)
    assert len(groups(random_dag(0, least=9), "v")) == 9


def test_a_blanket_shows_its_target_neighbours_and_spouses(odd_blanket):
    drawn = groups(odd_blanket.draw(), "v")
    assert drawn.keys() == {"</script>", "größe", 'a"b'}
    assert len({group.find("{*}path").get("fill") for group in drawn.values()}) == 3
    assert groups(odd_blanket, "e").keys() == {"</script> → größe", 'a"b → größe'}


def test_a_neighbour_whose_direction_is_open_gets_no_arrow(odd_table):
    drawn = groups(sepset.markov_blanket(odd_table, "=1+1", n_jobs=1), "e")
    assert [look(group) for group in drawn.values()] == [("solid",)] * 2


def test_png_and_pdf_are_lettered_quietly(odd_result, tmp_path, capfd):
    if not has_fonts():
        pytest.skip("needs a font")
    for name, extension in itertools.product(("nnn", "uuu"), (".png", ".pdf")):
        draw(sepset.Graph([name])).save(tmp_path / f"{name}{extension}")
    assert (tmp_path / "nnn.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "nnn.png").read_bytes() != (tmp_path / "uuu.png").read_bytes()
    assert (tmp_path / "nnn.pdf").read_bytes().startswith(b"%PDF")
    assert capfd.readouterr().err == ""


def test_png_and_pdf_need_no_cairo(tmp_path, monkeypatch):
    """pygraphviz's wheels for macOS draw with Quartz, and fail if asked for Cairo."""
    if not has_fonts():
        pytest.skip("needs a font")
    real = pygraphviz.AGraph.draw

    def without_cairo(graph, format, prog):
        if "cairo" in format:
            raise ValueError("no such renderer")
        return real(graph, format=format, prog=prog)

    monkeypatch.setattr(pygraphviz.AGraph, "draw", without_cairo)
    for name, start in (("g.png", b"\x89PNG"), ("g.pdf", b"%PDF")):
        draw(random_dag(0)).save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.skipif(not os.path.isdir("/etc/fonts"), reason="hides the fonts through fontconfig")
def test_without_fonts_a_png_is_refused(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    random_dag(0).save(tmp_path / "g.json")
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    done = run_command("export", "g.json", "-o", "g.png", cwd=tmp_path, env=environment)
    assert done.returncode == 2
    assert "no fonts" in done.stderr
