"""Checks that simulate each candidate manoeuvre, and the route to the goal."""

from collections.abc import Mapping

import numpy as np

from casuist.frontend import Vocabulary
from casuist.toolkits.navigation.kernel import MAX_SAFETY
from casuist.toolkits.navigation.traffic import (
    INPUTS,
    Traffic,
    create_trial_turns,
    has_value,
    require_names,
    to_boolean_column,
)
from casuist.vocabulary.columns import Column, Facts
from casuist.vocabulary.protocols import Computed


class TrialManoeuvre:
    """Simulates a candidate against every ship: the alteration, the hold, and the return."""

    inputs = (*INPUTS, "manoeuvre", "alteration", "new_speed")
    outputs = ("clearance", "bow_clearance", "safety", "closest", "hold", "detour", "leads_back")

    def __init__(self, vocabulary: Vocabulary, _settings: Mapping[str, object]) -> None:
        require_names(vocabulary, ["manoeuvre", *self.outputs])

    def __call__(self, facts: Facts) -> Computed:
        traffic, columns = Traffic.from_facts(facts), facts.columns
        # Resuming means no alteration, and an immediate return to the route.
        resuming = has_value(columns["manoeuvre"], "resume_course")
        results = traffic.try_turn(
            np.where(resuming, 0, columns["alteration"].data),
            np.where(resuming, traffic.own_records["speed"], columns["new_speed"].data),
        )
        outputs = {name: Column(results[name].copy()) for name in self.outputs[:-1]}
        for name in ("closest", "detour"):
            outputs[name] = Column(outputs[name].data.round(2)).set_unknown(np.isinf(results[name]))
        known = ~np.isnan(results["returns"])
        return Computed(
            {**outputs, "leads_back": to_boolean_column(results["returns"] == 1, known)}
        )


class RouteCheck:
    """Computes whether own ship can head for the goal now, later, or with a partial turn."""

    inputs = (*INPUTS, "turn_for_goal", "least_turn")
    outputs = ("route_clear", "route_opens", "easing", "easing_gain")

    def __init__(self, vocabulary: Vocabulary, _settings: Mapping[str, object]) -> None:
        require_names(vocabulary, self.outputs)

    def __call__(self, facts: Facts) -> Computed:
        traffic = Traffic.from_facts(facts)
        results = traffic.try_turn(np.zeros(facts.size), traffic.own_records["speed"])
        opens = results["returns"] == 1
        goal_turn, min_turn = facts.columns["turn_for_goal"].data, facts.columns["least_turn"].data
        sizes = np.minimum(create_trial_turns(min_turn), np.abs(goal_turn)[:, None])
        turns = np.sign(goal_turn)[:, None] * sizes
        waiting = (results["hold"] > 0) & (np.abs(goal_turn) >= min_turn)
        # A turn back towards the goal avoids no ship, so the shortest route alone selects it.
        traffic.own_records["detour_tolerance"] = 0
        easing, eased = traffic.find_best_turn(turns, traffic.own_records["speed"], waiting)
        is_safe = (eased["safety"] == MAX_SAFETY) & (eased["returns"] == 1)
        gain = np.where(is_safe, results["detour"] - eased["detour"], 0)
        columns = {
            "route_clear": to_boolean_column(opens & (results["hold"] == 0), traffic.known),
            "route_opens": to_boolean_column(opens, traffic.known),
            "easing": Column(np.abs(easing)).set_unknown(~traffic.known),
            "easing_gain": Column(gain.round(2)).set_unknown(~traffic.known),
        }
        return Computed(columns)
