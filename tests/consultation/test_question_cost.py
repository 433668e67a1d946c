"""The cost of a question is its share of the attributes."""

import numpy as np


def test_a_wider_domain_asks_for_weaker_evidence(make_domain):
    random = np.random.default_rng(0)
    classes = random.integers(2, size=300)
    signs = (random.random((300, 20)) < 0.25) ^ classes[:, np.newaxis]
    names = [f"sign{index}" for index in range(20)]
    rows = [
        ",".join([*map(str, row), "ab"[code]]) for row, code in zip(signs, classes, strict=True)
    ]
    cases = "\n".join([",".join([*names, "kind"]), *rows])

    def count_questions(attribute_count):
        attributes = ", ".join(f"sign{n}: {{type: yes/no}}" for n in range(attribute_count))
        decisions = "decisions: {kind: {type: category, values: [a, b]}}"
        consultation = make_domain(
            f"attributes: {{{attributes}}}\n{decisions}", "", cases
        ).consult()
        while question := consultation.next_question():
            consultation.answer(question.name, "yes")
        assert consultation.advice.decision == "b"
        return len(consultation.answers)

    assert count_questions(20) < count_questions(80) < 20
