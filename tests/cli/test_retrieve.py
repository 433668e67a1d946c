"""`casuist retrieve`, its filter, and domains without a decision."""

import json

import pytest

import casuist

CARS = """\
sku,name,make,price,year,description,internal
A1,Civic LX,Honda,9000,2012,small reliable car for the city,x
A2,Accord EX,Honda,14000,2015,roomy family car with low mileage,x
A3,Leaf S,Nissan,11000,2016,electric hatchback for short trips,y
A4,Model S,Tesla,32000,2020,fast electric sedan with long range,y
A5,Corolla,Toyota,,2014,cheap to run and easy to park,x
A6,Camry,Toyota,17000,2018,quiet sedan with a big boot,y
A7,Prius,Toyota,15000,2017,hybrid with very low fuel use,x
A8,Micra,Nissan,5000,2010,tiny car that fits any parking space,y
A9,Jazz,Honda,8000,2013,small car with clever folding seats,x
"""
PUMPS = """
attributes:
  heat: {type: number}
decisions:
  action: {values: [run, stop]}
retrieval: {threshold: 0.8}
"""


@pytest.fixture
def cars(tmp_path, run):
    (tmp_path / "cars.csv").write_text(CARS, "utf-8")
    result = run("new", "cars", "--from", "cars.csv", "--ignore", "internal")
    assert (result.status, "casuist retrieve cars" in result.out) == (0, True)
    return casuist.load("cars", tmp_path)


def get_case_ids(result):
    assert result.status == 0, result.err
    return [match["case"] for match in json.loads(result.out)]


def test_json_has_the_id_the_similarity_and_every_value(cars, run):
    (match,) = json.loads(run("retrieve", "cars", "price=9900", "-k", 1, "--json").out)
    assert match == {
        "case": "A1",
        "similarity": pytest.approx(1 - 900 / (32000 - 5000)),
        "values": {
            "sku": "A1",
            "name": "Civic LX",
            "make": "Honda",
            "price": 9000,
            "year": 2012,
            "description": "small reliable car for the city",
        },
    }


def test_filter_applies_before_the_nearest_are_chosen(cars, run):
    arguments = ("retrieve", "cars", "year=2011", "-k", 2, "--json")
    assert get_case_ids(run(*arguments)) == ["A1", "A8"]
    result = run(*arguments, "--where", "price > 10000", "--where", "make != Honda")
    assert get_case_ids(result) == ["A3", "A7"]
    assert "unknown value: 1" in result.err
    assert get_case_ids(run(*arguments, "--where", "year > 2030")) == []
    ranking = cars.retrieve([{"year": 2011}, {"year": 2019}], 1, where="make = Toyota")
    assert ranking["case"].to_list() == ["A5", "A6"]


def test_description_is_compared_and_a_code_is_only_shown(cars, run):
    result = run("retrieve", "cars", "description=folding seats", "sku=A1", "-k", 1)
    assert "Jazz" in result.out
    assert "not compared: sku" in result.err


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (
            ["year=2015", "--where", "year > 1 and prise < 3"],
            2,
            "--where:1:14: error: unknown name",
        ),
        (["year=2015", "--where", "price"], 2, "price is not a condition"),
        (["year=soon"], 2, "soon is not a number"),
        (["yeer=2015"], 2, "did you mean year"),
        (["year="], 2, "at least one NAME=VALUE"),
        (["year=2015", "-k", 0], 2, "k must be 1 or more"),
        (["make=Hnda"], 0, "no case has make = Hnda"),
        (["year=99999999"], 0, "year is far outside"),
    ],
)
def test_unusable_query_is_reported(cars, run, arguments, status, expected):
    result = run("retrieve", "cars", *arguments)
    assert (result.status, expected in result.err) == (status, True), result.err


def test_filter_reads_outcomes_and_derived_values_and_ignores_the_threshold(make_domain):
    cases = "case_id,heat,action\na,0,\nb,10,run\nc,60,stop\nd,80,stop\ne,110,run\n"
    domain = make_domain(PUMPS, "let is_hot = heat > 70", cases)
    with pytest.warns(casuist.CasuistWarning, match="unknown value: 1"):
        ranking = domain.retrieve([{"heat": 12}, {"heat": -40}], where="action = stop or is_hot")
    assert ranking.select("row", "case").rows() == [(0, "c"), (0, "d"), (0, "e")]


@pytest.mark.parametrize(
    "command",
    [
        "ask cars year=2015",
        "decide cars cars.csv -o advice.csv --budget rows=3 --report report.html",
        "consult cars --plain",
        "learn cars",
        "evaluate cars",
        "cases audit cars",
        "cases outcome cars A1 sold",
    ],
)
def test_command_that_needs_a_decision_says_so(cars, run, command):
    result = run(*command.split())
    assert (result.status, "has no decision" in result.err) == (2, True)


def test_cases_can_be_maintained_checked_and_packed(cars, run, tmp_path):
    (tmp_path / "more.csv").write_text("sku,name,price\nB1,Yaris,7000\nA1,Civic LX,9000\n")
    assert "added: 1; known already: 1" in run("cases", "import", "cars", "more.csv").out
    for command in (
        "cases revise cars A4 price=7100",
        "cases list cars",
        "cases export cars -o all.csv",
        "check cars",
        "domain pack cars -o cars.casuist",
        "-w laptop domain install cars.casuist",
    ):
        assert run(*command.split()).status == 0, command
    assert "added: 0; known already: 10" in run("cases", "import", "cars", "all.csv").out
    result = run("-w", "laptop", "retrieve", "cars", "price=7000", "-k", 2, "--json")
    assert get_case_ids(result) == ["B1", "A4"]


def test_short_chinese_descriptions_are_compared_as_text(run, tmp_path):
    table = "编号,产地,说明\n1,浙江,清香型绿茶\n2,福建,兰花香乌龙茶\n3,云南,陈年普洱熟茶\n"
    (tmp_path / "tea.csv").write_text(table, "gbk")
    run("new", "tea", "--from", "tea.csv")
    assert get_case_ids(run("retrieve", "tea", "说明=乌龙", "-k", 1, "--json")) == ["2"]
