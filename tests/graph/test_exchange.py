import csv
from urllib.parse import unquote

import rdflib
from rdflib.namespace import DCTERMS, RDF, RDFS

import casuist


def read_rows(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter, strict=True))


def parse_iri(iri):
    return unquote(iri.rsplit(":", 1)[1])


def test_the_plant_stress_graph_round_trips(data, run, tmp_path):
    triples, nodes = (data / "grain/plant-stress" / f for f in ("triples.tsv", "nodes.tsv"))
    facts = {tuple(row) for row in read_rows(triples, "\t")}
    entities = {tuple(row) for row in read_rows(nodes, "\t")[1:]}
    assert (len(facts), len(entities)) == (2370, 1343)
    for command in (
        ("import", "first", triples, "--entities", nodes, "--source", "Planteome"),
        ("export", "first", "-o", "neo"),
        ("export", "first", "-o", "all.ttl"),
        ("import", "second", "neo"),
    ):
        assert run("graph", *command, "-w", tmp_path).status == 0
    for domain in ("first", "second"):
        graph = casuist.open_graph(domain, tmp_path).graph
        assert set(graph.edges) == {(*fact, "Planteome", False) for fact in facts}
        assert {(n.name, n.label.en, n.type) for n in graph.nodes.values()} == entities

    assert {(n[0], n[1], n[4]) for n in read_rows(tmp_path / "neo/nodes.csv")[1:]} == entities
    header, *links = read_rows(tmp_path / "neo/relationships.csv")
    assert header[:3] == [":START_ID", ":END_ID", ":TYPE"]
    assert {(link[0], link[2], link[1]) for link in links} == facts

    turtle = rdflib.Graph().parse(tmp_path / "all.ttl")
    assert {tuple(map(parse_iri, t)) for t in turtle if ":relation:" in t[1]} == facts
    assert entities == {
        (parse_iri(node), str(label), parse_iri(turtle.value(node, RDF.type)))
        for node, label in turtle.subject_objects(RDFS.label)
    }


def test_special_characters_and_the_hierarchy_round_trip(plant, document, tmp_path):
    plant()
    source = '=1+1, "a" \\ <b> 𠮷'
    quoted = source.replace('"', '""')
    facts = document(f'头实体,关系,尾实体,依据,未核实\n引风机,易发,a>b c,"{quoted}",是\n', "f.csv")
    nodes = document("id,type,aliases\na>b c,FLT,-x; y\n", "n.csv")
    added = casuist.import_facts("plant", facts, nodes, workspace=tmp_path)
    assert (added.entities, added.facts) == (1, 1)
    assert casuist.import_facts("plant", facts, nodes, workspace=tmp_path).files == ()
    book = casuist.open_graph("plant", tmp_path)
    assert ("f1", "suffers", "a>b c", source, True) in book.graph.edges
    book.export(tmp_path / "neo")
    (tmp_path / "neo/graph.yaml").unlink()
    casuist.import_facts("copy", tmp_path / "neo", workspace=tmp_path)
    copy = casuist.open_graph("copy", tmp_path).graph
    assert (copy.nodes, copy.edges) == (book.graph.nodes, book.graph.edges)
    assert copy.ontology.lineages["fan"] == ["fan", "machine"]
    book.export(tmp_path / "g.ttl")
    assert source in map(
        str, rdflib.Graph().parse(tmp_path / "g.ttl").objects(None, DCTERMS.source)
    )


def test_an_import_with_one_bad_row_adds_nothing(plant, document, run, tmp_path):
    plant()
    before = sorted((tmp_path / "knowledge/plant").iterdir())
    result = run(
        "graph", "import", "plant", document("f1,suffers,wear\nwear,suffers,f1\n", "f.csv")
    )
    assert result.status == 2
    assert "f.csv:2" in result.err
    assert sorted((tmp_path / "knowledge/plant").iterdir()) == before


def test_bare_triples_make_a_graph(document, tmp_path):
    casuist.import_facts("g", document("a\tlikes\ta\nb\tlikes\tc\n", "t.tsv"), workspace=tmp_path)
    edges = casuist.open_graph("g", tmp_path).graph.edges
    assert [edge[:4] for edge in edges] == [
        ("a", "likes", "a", "t.tsv"),
        ("b", "likes", "c", "t.tsv"),
    ]
