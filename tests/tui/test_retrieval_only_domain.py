"""The TUI browses a domain that has no decision, and offers no advice on it."""

CATALOGUE = "attributes:\n  price: {type: number}\n"
CASES = "case_id,price\npump-1,120\n"


async def test_enter_opens_the_cases(make_domain, start):
    make_domain(CATALOGUE, cases=CASES)
    async with start() as user:
        await user.wait_for_text("has no decision")
        assert "Batch" not in user.screen
        assert "casuist retrieve" not in user.screen
        await user.press_keys("enter")
        await user.wait_for_text("Withdraw")
        assert "pump-1" in user.screen
        assert "Later outcome" not in user.screen


async def test_consultation_says_that_there_is_no_decision(make_domain, start):
    make_domain(CATALOGUE, cases=CASES)
    async with start("test") as user:
        await user.wait_for_text("retrieval only")
