"""The editor shows the selected problem in full, including the end of a long counterexample."""

from casuist_tui.screens.rules import RulesPage

NAMES = [f"a_sign_with_a_long_name_{index}" for index in range(6)]
VOCABULARY = (
    "attributes:\n"
    + "".join(f"  {name}: {{type: yes/no}}\n" for name in NAMES)
    + "decisions:\n  action: {values: [run, stop]}\n"
)
RULES = f"rule one then recommend run\nrule two when {' and '.join(NAMES)} then recommend stop"


async def test_a_long_counterexample_is_not_cut_off(make_domain, start):
    make_domain(VOCABULARY, RULES)
    async with start() as user:
        app = user.pilot.app
        await app.push_screen(RulesPage(app.get_handle("test")))
        await user.wait_for_text(f"{NAMES[-1]}=yes")
