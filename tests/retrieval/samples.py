"""Random attributes and records for every measure."""

from casuist.retrieval import measures as m
from casuist.retrieval.similarity import Criterion
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.columns import Column, Facts

LETTERS = list("abcde")
MANY = [f"v{number}" for number in range(150)]
WORDS = ["oak", "oaks", "pine", "spine", "松树", "红松", "红松林", "林"]


def create_attribute(name, kind, values=()):
    return Attribute(name=name, kind=kind, values=tuple(Value(name=value) for value in values))


def create_facts(attributes, records):
    columns = {a.name: Column.of(a, [record[a.name] for record in records]) for a in attributes}
    return Facts(len(records), columns)


def to_pairs(matches):
    """Return a list of (case index, similarity) pairs for each query."""
    pairs = list(zip(matches.cases.tolist(), matches.similarity.tolist(), strict=True))
    return [pairs[matches.starts[row] : matches.starts[row + 1]] for row in range(matches.size)]


def _make_number_factory(measure, kind=Kind.NUMBER, low=-10, high=20, digits=1):
    def create_sample(name, random):
        return (
            create_attribute(name, kind),
            measure(random),
            lambda: float(round(random.uniform(low, high), digits)),
        )

    return create_sample


def _make_choice_factory(kind, values, measure):
    def create_sample(name, random):
        choices = [*values, "stray", "other"]
        return create_attribute(name, kind, values), measure(random), lambda: random.choice(choices)

    return create_sample


def _make_table_factory(values):
    def create_measure(random):
        entries = {
            query_value: {
                case_value: random.randint(0, 10) / 10 for case_value in random.sample(values, 2)
            }
            for query_value in random.sample(values, len(values) // 2 + 1)
        }
        symmetric, otherwise = random.random() < 0.5, random.choice([0, 0.25])
        return m.Table(similarities=entries, symmetric=symmetric, otherwise=otherwise)

    return _make_choice_factory(Kind.CATEGORY, values, create_measure)


def _make_taxonomy_factory(names):
    def create_sample(name, random):
        values = [
            Value(name=n, parent=random.choice([None, *names[:i]])) for i, n in enumerate(names)
        ]
        created = Attribute(name=name, kind=Kind.TAXONOMY, values=tuple(values))
        return created, m.Taxonomy(), lambda: random.choice([*names, "stray"])

    return create_sample


def _create_set(name, random):
    def draw_value():
        return frozenset(random.sample(WORDS, random.randint(0, 4)))

    return (
        create_attribute(name, Kind.SET, WORDS),
        random.choice([m.Set(), m.Set(), m.Equality()]),
        draw_value,
    )


def _create_text(name, random):
    def draw_value():
        return " ".join(random.sample(WORDS, random.randint(1, 3)))

    return create_attribute(name, Kind.TEXT), m.Text(), draw_value


MAKERS = {
    "linear": _make_number_factory(lambda r: m.Linear(reach=r.choice([0.3, 7, 40]))),
    "linear far from zero": _make_number_factory(
        lambda r: m.Linear(reach=8), low=10**9, high=10**9 + 9, digits=0
    ),
    "threshold": _make_number_factory(lambda r: m.Threshold(within=r.choice([0, 0.2, 3])), high=-7),
    "exponential": _make_number_factory(lambda r: m.Exponential(half=r.choice([0.1, 2, 50]))),
    "asymmetric": _make_number_factory(lambda r: m.Asymmetric(below=r.choice([0.5, 30]), above=4)),
    "scale": _make_number_factory(
        lambda r: m.Scale(knots=[(-5, 0), (0, 0.5), (2, 0.5), (15, 1)], reach=0.8)
    ),
    "angle": _make_number_factory(
        lambda r: m.Circular(reach=r.choice([None, 45])), Kind.ANGLE, -90, 450, -1
    ),
    "month": _make_number_factory(lambda r: m.Circular(period=12), digits=0),
    "date": _make_number_factory(lambda r: m.Date(reach=30), Kind.DATE, 20000, 20100, 0),
    "equal numbers": _make_number_factory(lambda r: m.Equality(), high=-5, digits=0),
    "equality": _make_choice_factory(Kind.CATEGORY, LETTERS, lambda r: m.Equality()),
    "equality of many": _make_choice_factory(Kind.CATEGORY, MANY, lambda r: m.Equality()),
    "ordinal": _make_choice_factory(
        Kind.ORDINAL, LETTERS, lambda r: m.Ordinal(reach=r.choice([None, 2]))
    ),
    "table": _make_table_factory(LETTERS),
    "table of many": _make_table_factory(MANY),
    "taxonomy": _make_taxonomy_factory(LETTERS),
    "taxonomy of many": _make_taxonomy_factory(MANY),
    "set": _create_set,
    "text": _create_text,
}


def generate_criteria(random, kinds):
    """Return a criterion of each of `kinds`, and a value generator for each attribute name."""
    criteria, draws = [], {}
    for index, kind in enumerate(kinds):
        created, measure, draws[f"x{index}"] = MAKERS[kind](f"x{index}", random)
        weight = random.choice([1, 1, 2, 0.3, 0.001, 0]) if index else 1
        criteria.append(Criterion(created, measure, weight))
    return tuple(criteria), draws


def generate_records(random, draws, count, unknown):
    return [
        {name: None if random.random() < unknown else draw() for name, draw in draws.items()}
        for _ in range(count)
    ]
