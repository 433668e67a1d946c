"""DMN literal expressions, contexts and business knowledge models."""

import json
from random import Random
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from casuist.authoring.checking.check import check
from casuist.authoring.dmn.importing import import_dmn
from casuist.diagnostics import CasuistError
from tests.authoring.test_dmn import model, parse_value, table

PERSON = """<itemDefinition name="tPerson">
<itemComponent name="Full name"><typeRef>string</typeRef></itemComponent>
<itemComponent name="age"><typeRef>number</typeRef></itemComponent></itemDefinition>"""


def format_literal(text):
    return f"<literalExpression><text>{escape(text)}</text></literalExpression>"


def format_decision(name, logic):
    markup = logic if logic.startswith("<") else format_literal(logic)
    return f'<decision name="{name}">{markup}</decision>'


def format_function(name, parameters, logic):
    formals = "".join(f'<formalParameter name="{parameter}"/>' for parameter in parameters)
    markup = logic if logic.startswith("<") else format_literal(logic)
    body = f"<encapsulatedLogic>{formals}{markup}</encapsulatedLogic>"
    return f'<businessKnowledgeModel name="{name}">{body}</businessKnowledgeModel>'


def format_invocation(name, bindings):
    parts = (
        f'<binding><parameter name="{key}"/>{format_literal(text) if text else ""}</binding>'
        for key, text in bindings.items()
    )
    return f"<invocation>{format_literal(name)}{''.join(parts)}</invocation>"


@pytest.fixture
def import_parts(tmp_path):
    def import_markup(inputs, *parts):
        (tmp_path / "m.dmn").write_text(model(inputs, *parts), encoding="utf-8")
        return import_dmn("m", tmp_path / "m.dmn", tmp_path)

    return import_markup


def evaluate_expressions(import_parts, inputs, given, texts, *parts):
    decisions = [format_decision(f"d{index}", text) for index, text in enumerate(texts)]
    values = import_parts(inputs, *parts, *decisions).domain.ask(given).values
    return {text: values[f"d{index}"] for index, text in enumerate(texts)}


def test_the_conformance_cases_with_expressions_pass(run, data):
    case_count = 0
    for path in sorted((data / "dmn-expressions").glob("*/*.dmn")):
        assert run("new", path.stem, "--from", path).status == 0
        for case in ElementTree.parse(next(path.parent.glob("*.xml"))).findall("{*}testCase"):
            given = {}
            for node in case.findall("{*}inputNode"):
                name, value = node.get("name"), parse_value(node)
                parts = value if isinstance(value, dict) else {"": value}
                given |= {f"{name}.{key}".rstrip("."): item for key, item in parts.items()}
            arguments = [f"{name}={value}" for name, value in given.items() if value is not None]
            values = json.loads(run("ask", path.stem, *arguments, "--json").out)["values"]
            results = case.findall("{*}resultNode")
            expected = {n.get("name"): parse_value(n.find("{*}expected")) for n in results}
            assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1e-8)
            case_count += 1
    assert case_count == 56


def test_constants_need_no_inputs(import_parts):
    expected = {"true": True, "false": False, ".872": 0.872, "-.872": -0.872, "-50": -50}
    expected |= {"125.4321987654": 125.4321987654, "1.5e3": 1500, "null": None}
    strings = ["foo bar", "šomeÚnicodeŠtriňg", "横綱", "long" * 200, "Yes", "01", "d0", " a ", ""]
    expected |= {f'"{text}"': text for text in [*strings, "a // b", "# {x}", "ＡＢ：“c”"]}
    expected |= {r'"say \"hi\" \\ \u00e9\uD83D\uDE00"': 'say "hi" \\ é😀'}
    expected |= {"1 + /* one\n two */ 2 // three": 3, 'date("2024-02-29")': "2024-02-29"}
    assert evaluate_expressions(import_parts, {}, {}, expected) == expected


def test_strings_are_concatenated_and_compared_verbatim(import_parts, tmp_path):
    inputs = {"Full Name": "string", "code": "string", "n": "number"}
    expected = {
        '"Hello " + Full Name': "Hello John Doe",
        '"Full Name" + ": " + Full Name + code': "Full Name: John Doe01",
        "Full Name": "John Doe",
        "code + null": None,
        'code = "01"': True,
        'code = "1"': False,
        '"01" != code': False,
        'Full Name = "Full Name"': False,
        'code in ("a", "01")': True,
        'if n > 1 then "Yes" else "No"': "Yes",
        'if n > 5 then "big" else Full Name': "John Doe",
        'if n > 5 then "big" else null': None,
        'if n > 5 then null else if n > 1 then "mid" else null': "mid",
        '(if n > 1 then "a" else "A") + "!"': "a!",
    }
    given = {"Full Name": "John Doe", "code": "01", "n": 2}
    assert evaluate_expressions(import_parts, inputs, given, expected) == expected
    assert check("m", tmp_path).passed


def test_a_computed_text_is_shown_and_its_input_is_asked_for(import_parts):
    domain = import_parts({"name": "string"}, format_decision("Greeting", '"Hi " + name')).domain
    assert domain.ask({"name": "Li"}).note == "Greeting: Hi Li"
    assert domain.ask({}).needs == ("name",)


def test_allowed_values_limit_the_input_of_an_expression(import_parts):
    definition = """<itemDefinition name="tStatus"><typeRef>feel:string</typeRef>
    <allowedValues><text>"EMPLOYED","SELF-EMPLOYED"</text></allowedValues></itemDefinition>"""
    decision = format_decision("Statement", '"You are " + Work Status')
    domain = import_parts({"Work Status": "tStatus"}, definition, decision).domain
    advice = domain.ask({"Work Status": "SELF-EMPLOYED"})
    assert advice.values == {"Statement": "You are SELF-EMPLOYED"}
    assert domain.ask({"Work Status": "RETIRED"}).status == "invalid"


def generate_number(random, depth):
    """Return a FEEL expression, and a function from the inputs to its value or None."""
    if not depth or random.random() < 0.2:
        text = random.choice(["x", "Net y", "2", "0", "-.5", "null"])
        return text, lambda row: row.get(text) if text in ("x", "Net y") else parse_number(text)
    (left, get_left), (right, get_right) = (generate_number(random, depth - 1) for _ in range(2))
    operations = {
        f"({left} + {right})": lambda a, b: a + b,
        f"({left} - {right})": lambda a, b: a - b,
        f"({left} * {right})": lambda a, b: a * b,
        f"({left} / {right})": lambda a, b: a / b if b else None,
        f"max({left}, {right})": max,
        f"Twice plus(b: {right}, a: {left})": lambda a, b: 2 * a + b,
    }
    text, operation = random.choice(list(operations.items()))
    return text, lambda row: apply_strictly(operation, get_left(row), get_right(row))


def parse_number(text):
    return None if text == "null" else float(text)


def apply_strictly(operation, *operands):
    return None if None in operands else operation(*operands)


def generate_boolean(random, depth):
    kind = random.choice(["leaf", "compare", "and", "or", "not"] if depth else ["leaf"])
    if kind == "leaf":
        text = random.choice(["A", "B", "true", "false", "null"])
        return text, lambda row: {**row, "true": True, "false": False}.get(text)
    if kind == "compare":
        number, get_number = generate_number(random, 1)
        while "max" in number:  # A documented difference: known arguments can bound the result.
            number, get_number = generate_number(random, 1)
        tests = {
            f"{number} < 1": lambda n: apply_strictly(lambda a: a < 1, n),
            f"{number} in (0..3]": lambda n: apply_strictly(lambda a: 0 < a <= 3, n),
            f"{number} between 0 and 2": lambda n: apply_strictly(lambda a: 0 <= a <= 2, n),
            f"{number} = null": lambda n: n is None,
        }
        text, test = random.choice(list(tests.items()))
        return f"({text})", lambda row: test(get_number(row))
    (left, get_left), (right, get_right) = (generate_boolean(random, depth - 1) for _ in range(2))
    if kind == "not":
        return f"not({left})", lambda row: apply_strictly(lambda a: not a, get_left(row))

    def get_value(row):
        values, decisive = (get_left(row), get_right(row)), kind == "or"
        return decisive if decisive in values else None if None in values else not decisive

    return f"({left} {kind} {right})", get_value


def test_generated_expressions_have_their_three_valued_feel_value(import_parts):
    random = Random(0)
    oracles = dict(f(random, 3) for f in (generate_number, generate_boolean) for _ in range(25))
    domain = import_parts(
        {"x": "number", "Net y": "number", "A": "boolean", "B": "boolean"},
        format_function("Twice plus", "ab", "2 * a + b"),
        *(format_decision(f"d{index}", text) for index, text in enumerate(oracles)),
    ).domain
    for _ in range(5):
        row = {name: random.choice([None, 0.0, 3.0, -1.5]) for name in ("x", "Net y")}
        row |= {name: random.choice([None, True, False]) for name in "AB"}
        values = domain.ask(row).values
        actual = {text: values[f"d{index}"] for index, text in enumerate(oracles)}
        assert actual == pytest.approx({text: oracle(row) for text, oracle in oracles.items()})


def test_knowledge_models_take_structures_and_call_each_other(import_parts):
    functions = (
        PERSON,
        format_function("Greet person", ["p", "Title text"], 'Title text + " " + p.Full name'),
        format_function("is adult", ["Applicant"], "Applicant.age >= 18"),
        format_function("round", ["p", "x"], "if is adult(p) then x else x / 2"),
        format_function("pick", ["flag", "word"], 'if flag then word else "none"'),
    )
    expected = {
        'Greet person(Applicant, "Dr")': "Dr Ann Lee",
        "is adult(Applicant)": False,
        "round(Applicant, x + 2) * 3": 18,
        "pick(true, Applicant.Full name)": "Ann Lee",
        'pick(false, "a")': "none",
        format_invocation("round", {"x": "4", "p": "Applicant"}): 2,
        format_invocation("round", {"x": "", "p": "Applicant"}): None,
        "Applicant": {"Full name": "Ann Lee", "age": 17},
        '{next: Applicant.age + 1, "is old": next > 17, tag: "a, b"}': {
            "next": 18,
            "is old": True,
            "tag": "a, b",
        },
    }
    inputs, given = {"Applicant": "tPerson", "x": "number"}, {"x": 10, "Applicant.age": 17}
    given["Applicant.Full name"] = "Ann Lee"
    assert evaluate_expressions(import_parts, inputs, given, expected, *functions) == expected


def test_a_table_or_context_in_a_knowledge_model_is_evaluated_for_each_caller(import_parts):
    rows = table("", ["p.age", "bonus"], {"": ""}, ['<18;-;"child"', '>=18;>5;"rich"', '-;-;"x"'])
    body = rows.removeprefix('<decision name="">').removesuffix("</decision>")
    entries = [f'<variable name="base"/>{format_literal("a * 2")}', format_literal("base + 1")]
    context = "".join(f"<contextEntry>{entry}</contextEntry>" for entry in entries)
    functions = (
        PERSON,
        format_function("Classify", ["p", "bonus"], body.replace("UNIQUE", "FIRST")),
        format_function("Odd", ["a"], f"<context>{context}</context>"),
    )
    expected = {
        "Classify(Applicant, x * 2)": "rich",
        format_invocation("Classify", {"p": "Applicant", "bonus": "x"}): "x",
        'd0 + "/" + d1': "rich/x",
        "Odd(x + 1)": 9,
    }
    inputs, given = {"Applicant": "tPerson", "x": "number"}, {"x": 3, "Applicant.age": 30}
    assert evaluate_expressions(import_parts, inputs, given, expected, *functions) == expected


def test_a_numeric_column_typed_as_string_and_unnamed_outputs_are_imported(import_parts):
    rows = table("D", ["age"], {"a": "", "b": ""}, ["<18;1;2", ">=18;3;4"])
    rows = rows.replace('name="a"', 'label="Fee" typeRef="string"').replace('name="b"', "")
    result = import_parts({"age": "string"}, rows)
    assert result.domain.ask({"age": 20}).values == {"D": {"Fee": 3, "output 2": 4}}
    assert [problem.hint for problem in result.findings][-1] == "set its typeRef to number"
    assert len(result.findings) == 3


@pytest.mark.parametrize(
    ("logic", "expected"),
    [
        ("for i in 1..3 return i", "for in"),
        ("[1, 2]", "a list"),
        ("string length(s)", "the function string length"),
        ("s * 2", "set its typeRef to number"),
        ("s + x", "x is a number, not a string"),
        ('s < "b"', "string <"),
        ('date("2020-01-01") + 1', "arithmetic on dates"),
        ("x instance of number", "instance"),
        ("x +", "incomplete"),
        ("F(1, 2)", "parameters of F"),
        ("F(x)", "F depends on itself"),
        ("D + 1", "D depends on itself"),
        ("(" * 2000 + "1" + ")" * 2000, "nested too deeply"),
        ('<literalExpression expressionLanguage="juel"/>', "expressionLanguage juel"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unsupported_expression_is_refused_by_name(import_parts, logic, expected):
    parts = format_function("F", "a", "F(a)"), format_decision("D", logic)
    with pytest.raises(CasuistError) as error:
        import_parts({"s": "string", "x": "number"}, *parts)
    [problem] = error.value.problems
    assert expected in f"{problem.message} {problem.hint}" and problem.place.file.name == "m.dmn"


def test_a_column_of_both_strings_and_numbers_names_the_cure(import_parts):
    with pytest.raises(CasuistError) as error:
        import_parts({"age": "string"}, table("D", ["age"], {"": ""}, ["<18;1", '"old";2']))
    assert "typeRef to number" in error.value.problems[0].hint
