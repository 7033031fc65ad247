import itertools
import os
import re
import xml.etree.ElementTree as ElementTree

import networkx
import numpy as np
import pytest
from support import random_dag, run_command

import sepset
from sepset.report.graphviz import has_fonts
from sepset.report.layout import lay_out
from sepset.report.scene import Scene, graph_scene
from sepset.report.style import box_size
from sepset.results.outputs import draw
from sepset.simulate import random_dag as sized_dag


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


def test_arrows_have_heads_undecided_edges_are_dashed_and_width_follows_frequency(odd_table):
    result = sepset.discover(odd_table[:40], "pc-stable", bootstrap=20, n_jobs=1)
    drawn, widths = groups(result.draw(), "e"), {}
    assert result.graph.directed and result.graph.undirected
    for edges, mark in ((result.graph.directed, "→"), (result.graph.undirected, "—")):
        for a, b in edges:
            group = drawn.pop(f"{a} {mark} {b}")
            line = group.find("{*}path").attrib
            assert (group.find("{*}polygon") is not None) == (mark == "→") == ("stroke-dasharray" not in line)
            widths[result.frequency(a, b).edge] = float(line.get("stroke-width", 1))
    assert not drawn
    assert len(widths) > 1
    assert (np.diff([widths[share] for share in sorted(widths)]) > 0).all()


def test_the_legend_says_what_width_means(odd_table, odd_result):
    assert "8 resamples" in odd_result._repr_svg_()
    assert "weakest test" in sepset.discover(odd_table, "pc-stable")._repr_svg_()
    assert "Width" not in odd_result.graph._repr_svg_()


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


def test_png_and_pdf_are_lettered_quietly(odd_result, tmp_path, capfd):
    if not has_fonts():
        pytest.skip("needs a font")
    for name, extension in itertools.product(("nnn", "uuu"), (".png", ".pdf")):
        draw(sepset.Graph([name])).save(tmp_path / f"{name}{extension}")
    assert (tmp_path / "nnn.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "nnn.png").read_bytes() != (tmp_path / "uuu.png").read_bytes()
    assert (tmp_path / "nnn.pdf").read_bytes().startswith(b"%PDF")
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(not os.path.isdir("/etc/fonts"), reason="hides the fonts through fontconfig")
def test_without_fonts_a_png_is_refused(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    random_dag(0).save(tmp_path / "g.json")
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    done = run_command("export", "g.json", "-o", "g.png", cwd=tmp_path, env=environment)
    assert done.returncode == 2
    assert "no fonts" in done.stderr
