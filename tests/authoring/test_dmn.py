import json
import random
import re
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from casuist.authoring.checking.check import check
from casuist.authoring.dmn.importing import import_dmn
from casuist.diagnostics import CasuistError

NEWEST = "https://www.omg.org/spec/DMN/20230324/MODEL/"


def table(name, inputs, outputs, rows, hit="UNIQUE", aggregate=None):
    """`outputs` maps names to the markup within them. A row is its cells with ; between them."""

    def format_entry(tag, text):
        return f"<{tag}><text>{escape(text.strip())}</text></{tag}>"

    policy = f'hitPolicy="{hit}"' + (f' aggregation="{aggregate}"' if aggregate else "")
    lines = [f'<decision name="{name}"><decisionTable {policy}>']
    lines += [f"<input>{format_entry('inputExpression', each)}</input>" for each in inputs]
    lines += [f'<output name="{each}">{more}</output>' for each, more in outputs.items()]
    tags = ["inputEntry"] * len(inputs) + ["outputEntry"] * len(outputs)
    lines += [f"<rule>{''.join(map(format_entry, tags, row.split(';')))}</rule>" for row in rows]
    return "\n".join([*lines, "</decisionTable></decision>"])


def model(inputs, *parts, namespace=NEWEST):
    declared = [
        f'<inputData name="{n}"><variable typeRef="{t}"/></inputData>' for n, t in inputs.items()
    ]
    return "\n".join([f'<definitions xmlns="{namespace}">', *declared, *parts, "</definitions>"])


def default(text):
    return f"<defaultOutputEntry><text>{text}</text></defaultOutputEntry>"


def format_ranking(text):
    return f"<outputValues><text>{text}</text></outputValues>"


@pytest.fixture
def import_model(tmp_path):
    def import_text(text, name="m"):
        (tmp_path / "m.dmn").write_text(text, encoding="utf-8")
        return import_dmn(name, tmp_path / "m.dmn", tmp_path).domain

    return import_text


def parse_value(node):
    if (items := node.find("{*}list")) is not None:
        return [parse_value(item) for item in items]
    if parts := node.findall("{*}component"):
        return {part.get("name"): parse_value(part) for part in parts}
    value = node.find("{*}value")
    kind = "".join(value.attrib.values())
    if value.text is None:
        return None
    return value.text if "string" in kind else json.loads(value.text)


def test_the_conformance_cases_through_the_command_line(run, data):
    count = 0
    for path in sorted((data / "dmn").glob("*/*.dmn")):
        assert run("new", path.stem, "--from", path).status == 0
        for case in ElementTree.parse(next(path.parent.glob("*.xml"))).findall("{*}testCase"):
            given = [f"{n.get('name')}={n[0].text}" for n in case.findall("{*}inputNode")]
            values = json.loads(run("ask", path.stem, *given, "--json").out)["values"]
            results = case.findall("{*}resultNode")
            assert values == {n.get("name"): parse_value(n.find("{*}expected")) for n in results}
            count += 1
    assert count == 33


@pytest.mark.parametrize(
    ("kind", "cell", "inside", "outside"),
    [
        ("number", "[1..5]", [1, 5], [0.9, 5.1]),
        ("number", "(1..5)", [2], [1, 5]),
        ("number", "]1..5[", [2], [1, 5]),
        ("number", "[-5..-1)", [-5], [-1]),
        ("number", "<=5", [5], [5.1]),
        ("number", "1,2,>10", [1, 2, 11], [1.2, 10]),
        ("number", "not(1,[3..4])", [2], [1, 3.5]),
        ("number", "not(<5)", [5], [4]),
        ("number", "-1", [-1], [1]),
        ("number", "null", [None], [1]),
        ("number", "not(null)", [1], [None]),
        ("string", 'not("a","b c")', ["d"], ["a", "b c"]),
        ("string", '"any","-","unknown"', ["any", "-", "unknown"], ["b"]),
        ("string", '"a, b","x|y","say \\"hi\\""', ["a, b", "x|y", 'say "hi"'], ["a"]),
        ("string", '"1-2","3"', ["1-2", "3"], ["4"]),
        ("boolean", "not(true)", [False], [True]),
        ("date", '>= date("2020-02-29")', ["2020-02-29"], ["2020-02-28"]),
        ("date", '[@"2020-01-01"..date("2021-01-01"))', ["2020-01-01"], ["2021-01-01"]),
    ],
)
def test_input_cells(import_model, kind, cell, inside, outside):
    rows = table("Hit", ["The input"], {"": default("false")}, [f"{cell};true"])
    domain = import_model(model({"The input": kind}, rows))
    got = [domain.ask({"The input": x}).values["Hit"] for x in (*inside, *outside)]
    assert got == [True] * len(inside) + [False] * len(outside)


@pytest.mark.parametrize(
    ("hit", "aggregate", "none", "one", "several"),
    [
        ("UNIQUE", None, None, 3, None),
        ("ANY", None, None, 3, None),
        ("FIRST", None, None, 3, 3),
        ("PRIORITY", None, None, 3, 7),
        ("RULE ORDER", None, [], [3], [3, 7, -5]),
        ("OUTPUT ORDER", None, [], [3], [7, -5, 3]),
        ("COLLECT", None, [], [3], [3, 7, -5]),
        ("COLLECT", "MAX", None, 3, 7),
        ("COLLECT", "MIN", None, 3, -5),
        ("COLLECT", "SUM", None, 3, 5),
        ("COLLECT", "COUNT", 0, 1, 3),
    ],
)
def test_hit_policies(import_model, hit, aggregate, none, one, several):
    rows = table(
        "D", ["x"], {"": format_ranking("7,-5,3")}, [">0;3", ">10;7", ">20;-5"], hit, aggregate
    )
    domain = import_model(model({"x": "number"}, rows))
    got = [domain.ask({"x": x}).values for x in (0, 1, 30, None)]
    assert got == [{"D": value} for value in (none, one, several, None)]


@pytest.mark.parametrize("hit", ["UNIQUE", "ANY"])
def test_a_hit_policy_violation_gives_no_record_and_names_both_rows(import_model, tmp_path, hit):
    outputs = {"Kind": default('"none"'), "Rate": default("0")}
    rows = table("Offer", ["x"], outputs, ['>0;"a";1', '>5;"a";2'], hit)
    domain = import_model(model({"x": "number"}, rows))
    assert domain.ask({"x": 0}).values == {"Offer": {"Kind": "none", "Rate": 0}}
    breach = domain.ask({"x": 6})
    assert breach.values == {"Offer": None}
    assert "Offer.1" in json.dumps(breach.as_json()) and "Offer.2" in json.dumps(breach.as_json())
    assert not check("m", tmp_path).passed


@pytest.mark.parametrize("hit", ["FIRST", "RULE ORDER", "PRIORITY"])
@pytest.mark.parametrize(
    "words", [("Yes", "No"), ("1", "02"), ("x", "D"), ("a-b", "-"), ("a", "A")]
)
def test_string_outputs_are_kept_verbatim(import_model, hit, words):
    order = format_ranking(",".join(f'"{word}"' for word in words))
    rows = table("D", ["x"], {"": order}, [f'>0;"{words[0]}"', f'<=0;"{words[1]}"'], hit)
    domain = import_model(model({"x": "number"}, rows))
    expected = [[word] if hit == "RULE ORDER" else word for word in words]
    assert [domain.ask({"x": x}).values["D"] for x in (1, 0)] == expected


LOAN = model(
    {"Applicant": "tPerson", "Loan amount": "number"},
    """<itemDefinition name="tPerson">
    <itemComponent name="Monthly income"><typeRef>number</typeRef>
    <allowedValues><text>[0..100000]</text></allowedValues></itemComponent>
    <itemComponent name="Job"><typeRef>tJob</typeRef></itemComponent></itemDefinition>
    <itemDefinition name="tJob"><typeRef>string</typeRef>
    <allowedValues><text>"Employed","Self employed"</text></allowedValues></itemDefinition>""",
    table(
        "Loan offer",
        ["Risk profile.Class", "Loan amount"],
        {"Fee": "", "Due": ""},
        ['"Low","Minimal";-;Loan amount * 0.01;date("2030-01-01")', '"High";-;500;null'],
    ),
    table(
        "Risk profile",
        ["Loan amount / Applicant.Monthly income", "Applicant.Job"],
        {"Class": "", "Points": ""},
        ['<10;"Employed";"Low";1', '-;-;"High";2'],
        "FIRST",
    ),
)


@pytest.mark.parametrize(
    "namespace",
    [
        NEWEST,
        "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
        "http://www.omg.org/spec/DMN/20180521/MODEL/",
    ],
)
def test_a_decision_can_read_another(import_model, namespace):
    domain = import_model(LOAN.replace(NEWEST, namespace))
    given = {"Loan amount": 9000, "Applicant.Monthly income": 1000, "Applicant.Job": "Employed"}
    advice = domain.ask(given)
    assert advice.values == {
        "Risk profile": {"Class": "Low", "Points": 1},
        "Loan offer": {"Fee": 90, "Due": "2030-01-01"},
    }
    assert (advice.decision, advice.status) == (90, "firm")
    other = domain.ask(given | {"Applicant.Job": "Self employed"})
    assert other.values["Loan offer"] == {"Fee": 500, "Due": None}
    assert domain.ask(given | {"Applicant.Job": "Pirate"}).status == "invalid"
    assert domain.ask(given | {"Applicant.Monthly income": -1}).status == "invalid"
    assert domain.ask(given | {"Applicant.Job": None}).needs == ("Applicant.Job",)


def test_inputs_need_not_be_declared(import_model):
    domain = import_model(model({}, table("Dish", ["season"], {"dish": ""}, ['"Fall";"Ribs"'])))
    assert domain.ask({"season": "Fall"}).values == {"Dish": "Ribs"}


def build_one_cell_model(test="-", value="1"):
    return model({"x": "number"}, table("D", ["x"], {"": ""}, [f"{test};{value}"]))


@pytest.mark.parametrize(
    ("text", "named", "line"),
    [
        (model({}, '<decision name="D">\n<relation/></decision>'), "relation", 3),
        (model({}, '<businessKnowledgeModel name="B"/>'), "without logic (B)", 2),
        (model({"t": "time"}), "time", 2),
        (build_one_cell_model('starts with(?, "a")'), "starts with", 6),
        (build_one_cell_model("? > 3"), "?", 6),
        (build_one_cell_model('"a"'), "text", 6),
        (build_one_cell_model(value="[1, 2]"), "list", 6),
        (build_one_cell_model(value="y + 1"), "unknown name y", 6),
        (build_one_cell_model().replace("UNIQUE", "BEST"), "BEST", 3),
        ('<!DOCTYPE d [<!ENTITY a "aa">]>\n' + build_one_cell_model(), "DOCTYPE", 1),
        (build_one_cell_model()[:-5], "not valid XML", 8),
    ],
)
def test_unsupported_features_are_named_in_the_error(run, tmp_path, text, named, line):
    (tmp_path / "m.dmn").write_text(text)
    result = run("new", "m", "--from", "m.dmn")
    assert result.status == 2
    assert f"m.dmn:{line}" in result.err and named in result.err
    assert not (tmp_path / "knowledge" / "m").exists()


def test_random_edits_are_imported_or_refused(import_model, tmp_path):
    rng, refused = random.Random(4), 0
    pieces = re.findall(r'<[^>]*>|"[^"]*"|\w+|.', LOAN, re.DOTALL)
    words = [n for n, piece in enumerate(pieces) if piece[0] != "<" and piece.strip()]
    for number in range(120):
        edited = list(pieces)
        for _ in range(rng.randint(1, 2)):
            other = rng.choice(
                ["", "-", "(", "[", '"', "not", "tPerson", pieces[rng.choice(words)]]
            )
            edited[rng.choice(words if number % 4 else range(len(pieces)))] = other
        try:
            import_model("".join(edited), f"m{number}").ask({})
            check(f"m{number}", tmp_path)
        except CasuistError as error:
            assert {problem.place.file.name for problem in error.problems} == {"m.dmn"}
            refused += 1
    assert 30 < refused < 120


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_model_as_windows_saves_it(tmp_path, encoding):
    rows = table("干燥措施", ["粮食水分"], {"": ""}, ['>14;"立即烘干"', '<=14;"继续保管"'])
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n' + model({"粮食水分": "number"}, rows)
    (tmp_path / "m.dmn").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    domain = import_dmn("m", tmp_path / "m.dmn", tmp_path).domain
    assert domain.ask({"粮食水分": 15}).values == {"干燥措施": "立即烘干"}


@pytest.mark.parametrize(
    ("hit", "expected"),
    [
        ("PRIORITY", {"Status": "Yes", "Rate": "b"}),
        ("ANY", None),
        (
            "OUTPUT ORDER",
            [{"Status": s, "Rate": r} for s, r in (("Yes", "b"), ("Yes", "a"), ("No", "a"))],
        ),
    ],
)
def test_only_outputs_with_a_list_are_ranked_and_a_type_may_give_it(import_model, hit, expected):
    kinds = """<itemDefinition name="tStatus" isCollection="true"><typeRef>feel:string</typeRef>
    <allowedValues><text>"Yes","No"</text></allowedValues></itemDefinition>"""
    cells = ['-;"No";"a"', '>1;"Yes";"b"', '>2;"Yes";"a"']
    rows = table("D", ["x"], {"Status": "", "Rate": ""}, cells, hit)
    rows = rows.replace('name="Status"', 'name="Status" typeRef="tns:tStatus"')
    assert import_model(model({"x": "feel:number"}, kinds, rows)).ask({"x": 3}).values == {
        "D": expected
    }
