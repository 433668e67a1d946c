"""Reference similarity, as the manual defines it, in exact fractions for one pair at a time."""

import math
from fractions import Fraction
from itertools import pairwise


def to_fraction(number):
    return Fraction(repr(number))


def compute_ramp(difference, reach):
    return max(1 - abs(difference) / to_fraction(reach), 0)


def interpolate_knots(knots, number):
    knots = [(to_fraction(x), to_fraction(y)) for x, y in knots]
    for (x0, y0), (x1, y1) in pairwise(knots):
        if x0 <= number <= x1:
            return y0 + (y1 - y0) * (number - x0) / (x1 - x0)
    return knots[0][1] if number <= knots[0][0] else knots[-1][1]


def compare_numbers(measure, query_value, case_value):
    match measure.kind:
        case "linear" | "date":
            return compute_ramp(query_value - case_value, measure.reach)
        case "threshold":
            return int(abs(query_value - case_value) <= to_fraction(measure.within))
        case "exponential":
            return Fraction(0.5 ** float(abs(query_value - case_value) / to_fraction(measure.half)))
        case "asymmetric":
            return compute_ramp(
                query_value - case_value,
                measure.below if case_value < query_value else measure.above,
            )
        case "scale":
            moved = interpolate_knots(measure.knots, query_value) - interpolate_knots(
                measure.knots, case_value
            )
            return compute_ramp(moved, measure.reach)
        case "circular":
            period = to_fraction(measure.period)
            distance = min((query_value - case_value) % period, (case_value - query_value) % period)
            return compute_ramp(distance, measure.reach or measure.period / 2)
    raise AssertionError(measure)


def extract_ngrams(text):
    """Return the n-grams of space-separated lowercase words and runs of Chinese."""
    results = set()
    for word in text.split():
        padded = f" {word} " if word.isascii() else word
        results |= {padded[index : index + 2] for index in range(len(padded) - 1)}
        results |= set() if word.isascii() else set(word)
    return results


def list_ancestors(attribute, name):
    parent = {value.name: value.parent for value in attribute.values}.get(name)
    return {name} | (list_ancestors(attribute, parent) if parent else set())


def compute_dice(one, other):
    return Fraction(2 * len(one & other), len(one) + len(other))


def compare_values(attribute, measure, query_value, case_value):
    listed = [value.name for value in attribute.values]
    match measure.kind:
        case "set":
            return (
                Fraction(len(query_value & case_value), len(query_value | case_value))
                if query_value | case_value
                else 1
            )
        case "text":
            return compute_dice(extract_ngrams(query_value), extract_ngrams(case_value))
        case "taxonomy":
            return compute_dice(
                list_ancestors(attribute, query_value), list_ancestors(attribute, case_value)
            )
        case _ if query_value not in listed or case_value not in listed:
            return int(query_value == case_value)
        case "ordinal":
            steps = listed.index(query_value) - listed.index(case_value)
            return compute_ramp(steps, measure.reach or len(listed) - 1)
    given = measure.similarities.get(query_value, {}).get(case_value)
    if given is None and measure.symmetric:
        given = measure.similarities.get(case_value, {}).get(query_value)
    if given is None:
        given = 1 if query_value == case_value else measure.otherwise
    return to_fraction(given)


def compute_local(criterion, query_value, case_value, cases):
    attribute, measure = criterion.attribute, criterion.measure
    if case_value is None:
        known = [case[attribute.name] for case in cases if case[attribute.name] is not None]
        return Fraction(
            sum(compute_local(criterion, query_value, item, cases) for item in known),
            len(known) or 1,
        )
    if measure.kind == "equality":
        return int(query_value == case_value)
    if attribute.kind.is_numeric:
        return compare_numbers(measure, to_fraction(query_value), to_fraction(case_value))
    return compare_values(attribute, measure, query_value, case_value)


def compute_similarities(similarity, query, cases):
    """Return, by case index, nine-decimal similarities within the query's sub-library."""
    counted = [c for c in similarity.criteria if c.weight and query[c.attribute.name] is not None]
    borders = [a.name for a in similarity.sub_library if query[a.name] is not None]
    power = 2 if similarity.aggregation == "euclidean" else 1
    terms = {
        (c.attribute.name, case_value): to_fraction(c.weight)
        * (1 - compute_local(c, query[c.attribute.name], case_value, cases)) ** power
        for c in counted
        for case_value in {case[c.attribute.name] for case in cases}
    }
    weight = sum(to_fraction(c.weight) for c in counted)
    results = {}
    for position, case in enumerate(cases):
        if counted and all(case[name] == query[name] for name in borders):
            mean = sum(terms[c.attribute.name, case[c.attribute.name]] for c in counted) / weight
            # The rounding offset is just under 0.5, as the manual says.
            parts = math.floor((math.sqrt(mean) if power == 2 else mean) * 10**9 + 0.4990173)
            results[position] = (10**9 - parts) / 10**9
    return results


def find_nearest(similarity, query, cases, k, threshold=0.0, excluded=()):
    """Return (case index, similarity) pairs."""
    results = [
        (position, score)
        for position, score in compute_similarities(similarity, query, cases).items()
        if score > 0 and score >= threshold and position not in excluded
    ]
    results.sort(key=lambda pair: (-pair[1], pair[0]))
    return [pair for pair in results if pair[1] >= results[:k][-1][1]]
