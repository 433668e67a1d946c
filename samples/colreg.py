"""Random encounters at sea, and the cases that simulating them gives.

`python -m samples.colreg` rewrites the bundled cases. Each manoeuvre is what the rules and the
search gave with no cases at all; a few are mistakes made on purpose, kept if they ended badly.
No published scenario goes in.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.decision_cycle.selection import SelectionReason
from casuist.evaluation.variants import with_rules_only
from casuist.knowledge_base.knowledge import KnowledgeBase, load_knowledge
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.derivation import Derivation
from casuist.tables.facts import to_frame
from casuist.toolkits.navigation.geometry import from_polar
from casuist.toolkits.navigation.situations import Situation, Vessel, decode_queries
from casuist.toolkits.navigation.traffic import has_value
from casuist.vocabulary.columns import Column
from casuist.workspace.directories import WorkspaceRoot

CHECKOUT = Path(__file__).parent.parent
CASES_FILE = CHECKOUT / "cases" / "colreg" / "simulated.csv"
SEED, ENCOUNTERS = 1972, 4000

_TYPES = {
    "power": 0.86,
    "sailing": 0.04,
    "fishing": 0.05,
    "constrained_by_draught": 0.02,
    "restricted_manoeuvre": 0.02,
    "not_under_command": 0.01,
}
_WATERS = {"open_sea": 0.85, "separation_scheme": 0.1, "narrow_channel": 0.05}
_OWN = (
    *("waters", "visibility", "own_type", "own_length", "own_state", "own_wind_side"),
    *("own_passage", "own_course", "own_speed", "goal_bearing", "goal_range"),
)
_DERIVED_NAMES = (
    *(
        "key_type",
        "key_encounter",
        "key_role",
        "key_bearing",
        "key_aspect",
        "key_range",
        "key_dcpa",
    ),
    *("key_tcpa", "key_speed_ratio", "ships_at_risk", "room_enough"),
    *("manoeuvre", "turn", "speed_order"),
)
_MISTAKES = (
    ("keep_course_and_speed", 0, "she held on when action was due // 应行动时仍保向保速"),
    ("turn_to_starboard", 5, "the turn was too small to open the range // 转向过小，未能拉开距离"),
    ("turn_to_port", 30, "the turn to port led across the other's track // 向左转向后驶入他船航路"),
)
_MISTAKES_TRIED = 150


def generate_encounters(count: int, seed: int, fog: float = 0.25) -> list[Situation]:
    """Return situations with one to three other ships, mostly near a collision course."""
    random = np.random.default_rng(seed)
    return [_generate_encounter(random, number, fog) for number in range(count)]


def _generate_encounter(random: np.random.Generator, number: int, fog: float) -> Situation:
    def sample_name(weights: dict[str, float]) -> str:
        return str(random.choice(list(weights), p=list(weights.values())))

    course, speed = random.uniform(0, 360), random.uniform(6, 20)
    own_ship = Vessel(
        "own ship", 0j, course, speed, type=sample_name(_TYPES), length=random.uniform(12, 300)
    )
    others = [
        replace(
            _generate_target(random, course, speed),
            name=f"ship {index + 1}",
            type=sample_name(_TYPES),
        )
        for index in range(random.choice([1, 2, 3], p=[0.5, 0.3, 0.2]))
    ]
    goal = complex(from_polar(course, speed * random.uniform(0.9, 1.5)))
    situation = Situation(f"encounter {number}", own_ship, others, goal)
    sides = ["port", "starboard"]
    ships = [
        ship
        | {name: random.random() < 0.5 for name in ("to_windward", "confined", "following_lane")}
        | {"wind_side": str(random.choice(sides))}
        for ship in situation.to_query()["ships"]
    ]
    conditions: dict[str, Any] = {
        "waters": sample_name(_WATERS),
        "visibility": "restricted" if random.random() < fog else "clear",
        "own_wind_side": str(random.choice(sides)),
        "own_passage": "following",
        "flow_direction": course,
        "channel_event": "nothing",
        "ships": ships,
    }
    return replace(situation, conditions=conditions)


def _generate_target(random: np.random.Generator, own_course: float, own_speed: float) -> Vessel:
    """Create a target. Most run parallel or opposite to own ship; the rest on any course."""
    while True:
        turned = random.choice(
            [random.normal(180, 5), random.normal(0, 25), random.uniform(0, 360)]
        )
        course, speed = (own_course + turned) % 360, own_speed * random.lognormal(0, 0.3)
        motion = complex(from_polar(course, speed) - from_polar(own_course, own_speed))
        miss = 1j * motion / abs(motion) * random.normal(0, 0.25)
        position = miss - motion * random.uniform(6, 40) / 60
        if 0.6 < abs(position) < 16:
            return Vessel("", position, course, speed, heading=course)


def generate_cases(knowledge: KnowledgeBase, count: int = ENCOUNTERS) -> pl.DataFrame:
    queries = [_as_logged(situation.to_query()) for situation in generate_encounters(count, SEED)]
    cycle_result = run_decision_cycle(
        with_rules_only(knowledge), decode_queries(queries, knowledge.vocabulary)
    )
    states = pl.DataFrame(
        [query | {"ships": json.dumps(query["ships"], separators=(",", ":"))} for query in queries]
    )
    context = cycle_result.context
    is_solved = cycle_result.primary.has_reason(SelectionReason.SEARCH) & has_value(
        context.get_column("leads_back")
    )
    parts = [
        _append_results(states, context)
        .filter(is_solved)
        .with_columns(case_ending=None, case_note=_create_note_expression())
    ]
    tried = np.array_split(np.flatnonzero(is_solved)[:_MISTAKES_TRIED], len(_MISTAKES))
    for rows, (manoeuvre, turn, note) in zip(tried, _MISTAKES, strict=True):
        given = {"manoeuvre": manoeuvre, "turn": turn, "speed_order": 100}
        overrides = {
            name: Derivation(Column.of(context.attributes[name], [value] * len(rows)))
            for name, value in given.items()
        }
        trial = context.with_overrides(overrides, rows)
        near_miss = trial.get_column("closest").data < trial.get_column("safe_distance").data / 4
        ending = {"case_ending": pl.lit("bad"), "case_note": pl.lit(note)}
        parts.append(_append_results(states[rows], trial).filter(near_miss).with_columns(**ending))
    table = pl.concat(parts, how="vertical_relaxed")
    ids = pl.format("sim-{}", pl.int_range(1, pl.len() + 1).cast(pl.String).str.zfill(4))
    return table.select(ids.alias("case_id"), pl.all(), case_mark=pl.lit("simulated"))


def _as_logged(answers: dict[str, Any]) -> dict[str, Any]:
    """Round `answers` as a logbook does, and keep only those that affect the manoeuvre."""
    extra_names = {"narrow_channel": ["confined"], "separation_scheme": ["following_lane"]}
    ship_names = [
        "bearing",
        "range",
        "course",
        "speed",
        "type",
        *extra_names.get(answers["waters"], []),
    ]
    ship_names += ["wind_side", "to_windward"] * (answers["own_type"] == "sailing")

    def round_fields(record: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
        return {n: round(v, 2) if isinstance(v := record[n], float) else v for n in names}

    return round_fields(answers, _OWN) | {
        "ships": [round_fields(ship, ship_names) for ship in answers["ships"]]
    }


def _append_results(states: pl.DataFrame, context: EvaluationContext) -> pl.DataFrame:
    described = to_frame(context.get_facts(_DERIVED_NAMES), context.vocabulary).select(
        _DERIVED_NAMES
    )
    return states.hstack(described).with_columns(
        pl.col("speed_order").round(6),
        result_closest=context.get_column("closest").data,
        result_detour=context.get_column("detour").data,
    )


def _create_note_expression() -> pl.Expr:
    return (
        pl.when(pl.col("manoeuvre") == "turn_to_port")
        .then(pl.lit("no room to starboard // 右侧水域不足"))
        .when(pl.col("speed_order") < 100)
        .then(pl.lit("a turn alone would not do // 单凭转向不能让清"))
        .when(pl.col("turn") > 60)
        .then(pl.lit("it took a bold turn // 须大幅度转向"))
    )


if __name__ == "__main__":
    generate_cases(load_knowledge(WorkspaceRoot.find(CHECKOUT).find_domain("colreg"))).write_csv(
        CASES_FILE
    )
