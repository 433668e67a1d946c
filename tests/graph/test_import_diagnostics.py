"""Neo4j labels are unordered, and whatever a graph's readers skip or guess is reported."""

from itertools import permutations

import pytest

import casuist


def import_nodes(workspace, label_cells, facts="n0,n0,LINKS"):
    directory = workspace / "neo4j"
    directory.mkdir(parents=True)
    rows = "".join(f"n{index},Node {index},{cell}\n" for index, cell in enumerate(label_cells))
    (directory / "nodes.csv").write_text(f"movieId:ID(Movie),name:string,:LABEL\n{rows}", "utf-8")
    header = ":START_ID(Movie),:END_ID(Movie),:TYPE"
    (directory / "relationships.csv").write_text(f"{header}\n{facts}\n", "utf-8")
    result = casuist.import_facts("films", directory, workspace=workspace)
    return casuist.open_graph("films", workspace).graph, result.notices


def get_parents(graph):
    return {name: node_type.parent for name, node_type in graph.ontology.types.items()}


@pytest.mark.parametrize("labels", list(permutations(["Movie", "Sequel", "Work"])), ids="-".join)
def test_the_hierarchy_does_not_depend_on_label_order(tmp_path, labels):
    graph, notices = import_nodes(tmp_path, [";".join(labels), "Work;Movie", "Book;Work"])
    assert get_parents(graph) == {"Work": None, "Book": "Work", "Movie": "Work", "Sequel": "Movie"}
    assert [graph.node(f"Node {index}").type for index in range(3)] == ["Sequel", "Movie", "Book"]
    assert notices == ()


@pytest.mark.parametrize("cell", ["Movie;Sequel", "Sequel;Movie;"])
def test_labels_that_always_occur_together_are_one_type(tmp_path, cell):
    graph, (notice,) = import_nodes(tmp_path, ["Person", cell])
    assert get_parents(graph) == {"Movie": None, "Person": None}
    assert graph.ontology.types["Movie"].aliases == ("Sequel",)
    assert (notice.place.line, "Movie, Sequel" in notice.message) == (3, True)


def test_overlapping_labels_are_not_made_subtypes_of_each_other(tmp_path):
    cells = ["Actor;Person", "Person;Director", "Director;Person;Actor"]
    graph, (notice,) = import_nodes(tmp_path, cells)
    subtypes = dict.fromkeys(["Actor", "Director", "Actor_Director"], "Person")
    assert get_parents(graph) == {"Person": None, **subtypes}
    assert (graph.node("n2").type, notice.place.line) == ("Actor_Director", 4)


def test_spellings_of_one_label_or_relation_are_merged(tmp_path):
    facts = "n0,n1,links\nn1,n0,LINKS\nn0,n0,links"
    graph, _ = import_nodes(tmp_path, ["Movie", "MOVIE"], facts)
    assert (list(graph.ontology.types), list(graph.ontology.relations)) == (["Movie"], ["links"])
    assert len(graph.edges) == 3


def test_guesses_about_a_bare_table_are_reported(tmp_path):
    (tmp_path / "links.csv").write_text("pump,suffers,leak\nfan,suffers,noise\n", "utf-8")
    result = casuist.import_facts("plant", tmp_path / "links.csv", workspace=tmp_path)
    messages = " ".join(notice.message for notice in result.notices)
    assert (result.facts, "no header" in messages, "untyped_entity" in messages) == (2, True, True)


def test_entities_beside_a_directory_are_imported_and_its_ontology_is_reported(tmp_path):
    import_nodes(tmp_path, ["Movie"])
    (tmp_path / "neo4j" / "graph.yaml").write_text("types: [Movie, Book]\n", "utf-8")
    (tmp_path / "more.csv").write_text("id,type\nextra,Movie\n", "utf-8")
    paths = tmp_path / "neo4j", tmp_path / "more.csv"
    result = casuist.import_facts("films", *paths, workspace=tmp_path)
    assert (result.entities, result.notices[0].place.file.name) == (1, "graph.yaml")


def test_skipped_rows_and_files_of_a_graph_are_reported(tmp_path, run):
    import_nodes(tmp_path, ["Movie"])
    directory = tmp_path / "knowledge" / "films"
    (directory / "facts-new.docx").touch()
    table = "Facts of 2024\n\nhead,relation,tail,source\nn0,LINKS,n0,manual\n合计,,,\n"
    (directory / "facts-2024.csv").write_text(table, "utf-8")
    result = run("graph", "show", "films", "-w", tmp_path)
    output = "".join((result.out + result.err).split())
    assert (result.status, "facts-new.docx" in output, "facts-2024.csv" in output) == (
        0,
        True,
        True,
    )


@pytest.mark.parametrize(("cell", "expected"), [("unknown", True), ("?", True), ("-", False)])
def test_an_unknown_mark_does_not_verify_a_fact(tmp_path, cell, expected):
    (tmp_path / "f.csv").write_text(f"head,relation,tail,unverified\na,links,b,{cell}\n", "utf-8")
    casuist.import_facts("plant", tmp_path / "f.csv", workspace=tmp_path)
    assert casuist.open_graph("plant", tmp_path).graph.edges[0].unverified is expected
