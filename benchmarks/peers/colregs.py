"""colregs-planner's time for one decision in each situation of a JSON file.

Its distances and times suit small boats, so they are scaled to a passing distance of 0.5 NM. The
number of plans and of steps in each, which set its cost, stay as they are by default.
"""

import json
import sys
import time
from pathlib import Path

from colregs_planner import ColregsDPPlanner, Route

MILE, KNOT = 1852.0, 1852 / 3600
SLOWER = 25
"""The factor on its times, which makes its horizon of 90 s reach past the closest approach."""


def create_planner(own: dict[str, float]) -> ColregsDPPlanner:
    agent = {"d_pass": 0.5 * MILE, "tcpa_threshold": 120.0 * SLOWER, "los_lookahead": MILE}
    return ColregsDPPlanner(
        own_id="0",
        route=Route(**own),
        dt=float(SLOWER),
        config={"interaction": {"agent": {**agent, "k_psi": 0.1 / SLOWER}}},
        search={"edge_s": 7.5 * SLOWER, "plan_dt": 1.0 * SLOWER, "horizon_s": 90.0 * SLOWER},
        classifier={"dcpa_max": MILE, "d_a": 13 * MILE, "d_u": MILE},
    )


def time_decision(rows: list[list[float]]) -> float:
    ships = {
        str(number): {"north": n * MILE, "east": e * MILE, "course_deg": c, "speed": s * KNOT}
        for number, (n, e, c, s) in enumerate(rows)
    }
    times = []
    for _ in range(3):
        fresh = create_planner(ships["0"])
        start = time.process_time()
        reference = fresh.update(0.0, ships)
        times.append(time.process_time() - start)
        assert reference.replanned
        assert fresh.colav_active
    return min(times)


if __name__ == "__main__":
    print(json.dumps([time_decision(rows) for rows in json.loads(Path(sys.argv[1]).read_text())]))
