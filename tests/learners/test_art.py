import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from casuist.learners import art
from casuist.vocabulary.attributes import Kind

WORDS = "0000 0001 2211 2210 0011 1122 2110 0002"
INPUTS = np.array([[int(digit) for digit in word] for word in WORDS.split()])


def encode_one_hot(codes, intervals=3):
    return (np.array(codes)[:, :, None] == np.arange(intervals)).reshape(len(codes), -1)


def run_reference_art1(inputs, vigilance):
    labels, templates = [], []
    for x in inputs:
        order = sorted(
            range(len(templates)),
            key=lambda j: -(x & templates[j]).sum() / (0.5 + templates[j].sum()),
        )
        accepting = [
            j for j in order if x.any() and (x & templates[j]).sum() / x.sum() >= vigilance
        ]
        if accepting:
            templates[accepting[0]] = templates[accepting[0]] & x
        elif x.any():
            templates.append(x)
        labels.append(accepting[0] if accepting else len(templates) - 1 if x.any() else -1)
    return labels, [template.tolist() for template in templates]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("vigilance", "labels", "templates"),
    [
        (0.5, "00110210", "100100000000 001000010000 010010001001"),
        (0.75, "00112340", "100100100000 001001010000 100100010010 010010001001 001010010100"),
        (
            1.0,
            "01234567",
            " ".join("".join(map(str, row)) for row in encode_one_hot(INPUTS).astype(int)),
        ),
    ],
)
def test_the_worked_example(compiled, vigilance, labels, templates):
    actual, learned = art.learn_templates(INPUTS, vigilance, compiled=compiled)
    assert "".join(map(str, actual)) == labels
    assert [
        "".join(map(str, row)) for row in encode_one_hot(learned).astype(int)
    ] == templates.split()


def test_the_order_of_inputs_matters():
    labels = dict(zip(WORDS.split()[::-1], art.learn_templates(INPUTS[::-1], 0.75)[0], strict=True))
    assert labels["2210"] == labels["2110"] != labels["2211"]


@settings(max_examples=60)
@given(
    arrays(np.intp, st.tuples(st.integers(1, 60), st.integers(1, 6)), elements=st.integers(-1, 2)),
    st.sampled_from([0.2, 0.5, 0.6, 0.75, 1.0]),
    st.booleans(),
)
def test_it_is_the_textbook_method_also_with_unknowns(codes, vigilance, compiled):
    labels, templates = art.learn_templates(codes, vigilance, compiled=compiled)
    actual = encode_one_hot(templates).tolist() if len(templates) else []
    assert (labels.tolist(), actual) == run_reference_art1(encode_one_hot(codes), vigilance)


def test_both_passes_agree_on_hundreds_of_clusters():
    codes = np.random.default_rng(0).integers(-1, 6, size=(2000, 6))
    plain, fast = (art.learn_templates(codes, 0.6, compiled=item) for item in (False, True))
    assert len(plain[1]) > 200
    assert all(map(np.array_equal, plain, fast))


def test_a_query_learns_nothing_and_may_match_no_cluster():
    network = art.train_network(INPUTS, 1, vigilance=0.75)
    before = [list(item) for item in network.templates]
    clusters, familiarity = network.classify_rows(np.array([[1, 1, 2, 0], [1, 0, 2, 0], [-1] * 4]))
    assert clusters.tolist() == [3, -1, -1]
    np.testing.assert_equal(familiarity, [0.75, 0.5, np.nan])
    assert network.templates == before


@pytest.mark.parametrize("target_size", [1, 4, 12, 60, 500])
def test_vigilance_is_the_one_nearest_to_the_requested_cluster_size(target_size):
    codes = np.random.default_rng(1).integers(5, size=(600, 5))
    sizes = {n / 5: 600 / len(art.learn_templates(codes, n / 5)[1]) for n in range(1, 6)}
    nearest = min(sizes, key=lambda vigilance: abs(np.log(sizes[vigilance] / target_size)))
    assert art.train_network(codes, target_size).vigilance == nearest


def test_bearings_either_side_of_north_share_a_sector():
    bearings = np.array([359, 1, 44.9, 45, 180, 315, 360])
    cuts = art.compute_bin_edges(bearings, Kind.ANGLE, 4)
    assert art.bin_values(bearings, cuts, wraps=True).tolist() == [0, 0, 0, 1, 2, 0, 0]
