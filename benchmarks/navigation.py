"""Collision avoidance: the Imazu problems, random encounters, and speed beside colregs-planner.

Run as `python -m benchmarks.navigation [imazu] [dnv] [random] [search] [speed]`. For `speed`,
CASUIST_PEERS names the Python of an environment with peers/requirements-navigation.txt.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

import casuist
from benchmarks.harness import CHECKOUT, DATA, measure_best_time, print_table, run_peer
from benchmarks.navigation_referee import Referee, TrackResult, evaluate_track
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.domain_schema.domain_file import PluginEntry
from casuist.evaluation.variants import with_strategy
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.plugin_api import BatchEngine
from casuist.rules.interpreter.context import EvaluationContext
from casuist.toolkits.navigation.geometry import from_polar
from casuist.toolkits.navigation.sailing import Passage, simulate_passages
from casuist.toolkits.navigation.scenario_files import read_situation, read_situations
from casuist.toolkits.navigation.situations import (
    PUBLISHED_SEARCH,
    Situation,
    Vessel,
    decode_queries,
)
from casuist.toolkits.navigation.traffic import has_value
from samples.colreg import generate_encounters

SEED = 2024
"""Not the seed of the bundled cases."""


def load_imazu(data: Path = DATA) -> list[Situation]:
    return list(read_situations(data / "colreg" / "imazu.csv").values())


def load_dnv(data: Path = DATA) -> dict[str, Situation]:
    files = sorted((data / "colreg" / "dnv_baseline" / "situations").glob("*.json"))
    return {file.name: read_situation(file) for file in files}


def perturb_situations(
    situations: Sequence[Situation], seed: int, disturbance: float
) -> list[Situation]:
    """Rotate each situation randomly.

    A `disturbance` of 1 shifts other ships by up to 0.1 NM, 2° and 3 %.
    """
    random = np.random.default_rng(seed)

    def move_ship(ship: Vessel, angle: float, by: float) -> Vessel:
        north, east, course, speed = by * random.uniform(-1, 1, 4) * (0.1, 0.1, 2, 0.03)
        position = (ship.position + complex(north, east)) * complex(from_polar(angle))
        course = (ship.course + angle + course) % 360
        return Vessel(ship.name, position, course, ship.speed * (1 + speed), course)

    return [
        replace(
            situation,
            own=move_ship(situation.own, angle, 0),
            others=[move_ship(ship, angle, disturbance) for ship in situation.others],
            goal=situation.goal * complex(from_polar(angle)),
        )
        for situation, angle in zip(
            situations, random.uniform(0, 360, len(situations)), strict=True
        )
    ]


def sail_situations(
    knowledge: KnowledgeBase, situations: Sequence[Situation]
) -> list[tuple[Passage, TrackResult]]:
    queries = [situation.to_query() for situation in situations]
    return [
        (passage, evaluate_track(query, passage.to_track_rows()))
        for query, passage in zip(
            queries, simulate_passages(BatchEngine(knowledge), queries), strict=True
        )
    ]


def find_needless_large_turn(situation: Situation, passage: Passage) -> float | None:
    """Return the first turn if it is 90° or more and the referee finds that a smaller clears."""
    first = next((order for order in passage.orders if order.turn), None)
    if first is None or abs(first.turn) < 90:
        return None

    def advance_ship(ship: Vessel) -> Vessel:
        run = complex(from_polar(ship.course, ship.speed * first.minutes / 60))
        return replace(ship, position=ship.position + run)

    own_ship, *others = map(advance_ship, (situation.own, *situation.others))
    referee = Referee(replace(situation, own=own_ship, others=others).to_query())
    return first.turn if referee.find_smaller_turns(first.turn) else None


def generate_advice(
    knowledge: KnowledgeBase, queries: Sequence[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Yield the advice for each query, in the form that `Referee` takes."""
    cycle_result = run_decision_cycle(knowledge, decode_queries(queries, knowledge.vocabulary))
    context, result = cycle_result.context, cycle_result.primary
    for row in range(len(queries)):
        warned = {
            m.alert_rule.name for m in result.justification.alerts.get_row_keys(row) if m.alert_rule
        }
        yield {
            "turn": context.get_column("alteration").at(row),
            "speed": context.get_column("new_speed").at(row),
            "last_resort": "last_resort" in warned,
            "departure": "departure" in warned,
            "by_case": bool(result.by_cases[row]),
        } | {
            name: (context.get_column(name).at(row) or "?").removeprefix("no_signal")
            for name in ("signal", "fog_signal")
        }


def _summarize_passages(
    title: str, situations: Sequence[Situation], results: Sequence[tuple[Passage, TrackResult]]
) -> list[object]:
    passages = [passage for passage, _track in results]
    large_count = sum(abs(p.orders[0].turn) >= 90 for p in passages if p.orders)
    needless_count = sum(map(bool, map(find_needless_large_turn, situations, passages)))
    tracks = [track for _passage, track in results]
    bases = Counter(passage.orders[0].basis for passage, _result in results if passage.orders)
    return [
        title,
        f"{sum(track.passes for track in tracks)} of {len(tracks)}",
        f"{min(track.closest for track in tracks):.3f}",
        f"{min(track.bow_crossing for track in tracks):.2f}",
        f"{max(track.missed_by for track in tracks):.2f}",
        f"{mean(track.extra for track in tracks):.1%} ({max(track.extra for track in tracks):.1%})",
        *(bases[basis] for basis in ("case", "search", "last resort")),
        f"{large_count} ({needless_count})",
    ]


_PASSAGES = ["Situations", "Pass", "Closest, NM", "Bow crossed, NM", "Goal missed by, NM"]
_PASSAGES += ["Extra distance (most)", "By a case", "By search", "Last resort"]
_PASSAGES += ["First turns of 90° or more (needless)"]


def _run_imazu(domain: casuist.Domain) -> None:
    sets = {
        "Imazu": load_imazu(),
        "rotated": perturb_situations(load_imazu() * 10, SEED, 0),
        "rotated and disturbed": perturb_situations(load_imazu() * 50, SEED, 1),
    }
    print_table(
        _PASSAGES,
        (_summarize_passages(t, s, sail_situations(domain.knowledge, s)) for t, s in sets.items()),
    )


def _run_dnv(domain: casuist.Domain) -> None:
    situations = list((by_name := load_dnv()).values())
    results = sail_situations(domain.knowledge, situations)
    print_table(_PASSAGES, [_summarize_passages("DNV", situations, results)])
    for name, (_passage, result) in zip(by_name, results, strict=True):
        if not result.passes:
            print(f"{name}: {result}")


def _run_random(domain: casuist.Domain) -> None:
    queries = [situation.to_query() for situation in generate_encounters(10_000, SEED, fog=0.5)]
    totals: dict[str, Counter[str]] = {"clear": Counter(), "restricted": Counter()}
    for number, advice in enumerate(generate_advice(domain.knowledge, queries)):
        referee = Referee(queries[number])
        if violations := referee.find_violations(advice):
            print(f"encounter {number}: {violations}")
        counted = {"all": True, "breach": violations, "act": referee.must_act, **advice}
        totals[queries[number]["visibility"]].update(key for key in counted if counted[key])
    print_table(
        ["Visibility", "Encounters", "Breaches", "Action due", "By a case", "Last resort", "2(b)"],
        (
            [
                name,
                *(
                    n[key]
                    for key in ("all", "breach", "act", "by_case", "last_resort", "departure")
                ),
            ]
            for name, n in totals.items()
        ),
    )


def _compare_searches(domain: casuist.Domain) -> None:
    knowledge = domain.knowledge
    facts = decode_queries(
        [situation.to_query() for situation in generate_encounters(10_000, SEED)],
        knowledge.vocabulary,
    )
    context = EvaluationContext(knowledge.vocabulary, knowledge.rule_set, facts)
    acting = np.flatnonzero(has_value(context.get_column("avoiding")))
    queries = knowledge.retrievers["manoeuvre"].get_queries(context).take(acting)
    exact = knowledge.retrievers["manoeuvre"].find_matches(queries)

    def measure_row(title: str, strategy: PluginEntry | None) -> list[object]:
        variant = with_strategy(knowledge, strategy)
        retriever = variant.retrievers["manoeuvre"]
        matches = retriever.find_matches(queries)
        pairs = [set(zip(m.rows.tolist(), m.cases.tolist(), strict=True)) for m in (exact, matches)]
        firsts = exact.starts[:-1][exact.counts > 0]
        nearest = set(zip(exact.rows[firsts].tolist(), exact.cases[firsts].tolist(), strict=True))
        one = queries.take(slice(0, 1))
        return [
            title,
            f"{len(nearest & pairs[1]) / len(nearest):.1%}",
            f"{len(pairs[0] & pairs[1]) / len(pairs[0]):.1%}",
            round(
                1e6 * measure_best_time(lambda: retriever.find_matches(queries), 5) / queries.size,
                1,
            ),
            f"{1e3 * measure_best_time(lambda: retriever.find_matches(one), 20):.2f}",
            f"{run_decision_cycle(variant, facts.take(acting)).primary.by_cases.mean():.1%}",
        ]

    print(f"\n{queries.size} encounters that call for action, {len(knowledge.cases)} cases")
    header = ["Search", "Nearest found", "Five nearest found", "µs each, in a table", "ms for one"]
    print_table(
        [*header, "Settled by a case"],
        [measure_row("exact", None), measure_row("ART1", PUBLISHED_SEARCH)],
    )


def _time_ask(domain: casuist.Domain, answers: dict[str, Any]) -> float:
    start = time.process_time()
    domain.ask(answers)
    return time.process_time() - start


def _measure_speed(domain: casuist.Domain) -> None:
    situations = [situation for situation in load_imazu() if len(situation.others) == 3]
    ships = [
        [
            [v.position.real, v.position.imag, v.course, v.speed]
            for v in (situation.own, *situation.others)
        ]
        for situation in situations
    ]
    with tempfile.TemporaryDirectory() as directory:
        (file := Path(directory) / "situations.json").write_text(json.dumps(ships))
        theirs = run_peer("colregs", file, OMP_NUM_THREADS="1")
    ours = [
        min(_time_ask(domain, situation.to_query()) for _ in range(3)) for situation in situations
    ]
    ratios = [peer / own for peer, own in zip(theirs, ours, strict=True)]
    figures = [f"{1e3 * median(ours):.0f}", f"{1e3 * median(theirs):.0f}", f"{median(ratios):.1f}"]
    print_table(
        ["Three-ship problems", "Casuist, explained, ms", "colregs-planner, ms", "Ratio", "Least"],
        [[len(situations), *figures, f"{min(ratios):.1f}"]],
    )


if __name__ == "__main__":
    parts = {
        "imazu": _run_imazu,
        "dnv": _run_dnv,
        "random": _run_random,
        "search": _compare_searches,
        "speed": _measure_speed,
    }
    colreg = casuist.load("colreg", CHECKOUT)
    for part in sys.argv[1:] or parts:
        parts[part](colreg)
