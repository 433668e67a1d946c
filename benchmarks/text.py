"""Accuracy on free text, beside scikit-learn's TF-IDF peers: python -m benchmarks.text"""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import casuist
from benchmarks.harness import DATA, print_table

HELP_DESK_DRAWS = 5
UNRELATED_TEXTS = [
    "What is the capital of France?",
    "How do I bake sourdough bread?",
    "My dog will not stop barking at night",
    "Can you tell me a joke?",
    "The printer on the second floor is jammed",
    "I would like to book a table for two",
    "Why are the leaves of my tomato plant yellow?",
    "Who won the football match yesterday?",
    "asdf qwerty zxcv",
    "今天天气怎么样",
]


def create_vectorizers() -> list[object]:
    """Return TF-IDF on words, on words and their bigrams, on character n-grams, and on both."""
    bigrams = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return [TfidfVectorizer(), bigrams, characters, make_union(bigrams, characters)]


def compare_accuracy(
    cases: pl.DataFrame, queries: pl.DataFrame, peer: object, directory: Path
) -> list[float]:
    """Return Casuist's accuracy, shares of firm advice, and firm accuracy, then each peer's."""
    domain = casuist.create("desk", cases, "category", workspace=directory).domain
    advice = domain.decide(queries.select("text"))
    is_correct = (advice["decision"].cast(pl.String) == queries["category"]).fill_null(False)
    is_firm = advice["status"] == "firm"
    unrelated = domain.decide(pl.DataFrame({"text": UNRELATED_TEXTS}))["status"] == "firm"
    peer_accuracies = [
        make_pipeline(vectorizer, peer)
        .fit(cases["text"].to_list(), cases["category"].to_list())
        .score(queries["text"].to_list(), queries["category"].to_list())
        for vectorizer in create_vectorizers()
    ]
    firm_accuracy = is_correct.filter(is_firm).mean()
    shares = [is_correct.mean(), is_firm.mean(), firm_accuracy, unrelated.mean()]
    return [np.nan if share is None else share for share in (*shares, *peer_accuracies)]


def main() -> None:
    warnings.filterwarnings("ignore", "The number of unique classes")
    table = pl.read_csv(DATA / "text" / "banking77-train.csv")
    table = table[np.random.default_rng(0).permutation(len(table))]
    queries, cases = table[: len(table) // 5], table[len(table) // 5 :]
    nearest = KNeighborsClassifier(1, metric="cosine")
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        full = compare_accuracy(cases, queries, LinearSVC(random_state=0), directory / "all")
        draws = [
            compare_accuracy(
                cases.filter(pl.int_range(pl.len()).over("category") == draw),
                queries,
                nearest,
                directory / f"draw-{draw}",
            )
            for draw in range(HELP_DESK_DRAWS)
        ]
    rows = {"All cases; linear SVM": full, "One for each intent; nearest": np.mean(draws, axis=0)}
    header = ["Cases; peer", "Casuist", "Firm", "Firm right", "Unrelated firm"]
    header += ["Peer: words", "With bigrams", "Characters", "Both"]
    print_table(header, [[name, *(f"{x:.1%}" for x in row)] for name, row in rows.items()])


if __name__ == "__main__":
    main()
