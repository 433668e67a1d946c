"""casuist ask"""

from typing import TYPE_CHECKING, Annotated

import typer

import casuist
from casuist.cli.assignments import join_assignments, parse_assignments
from casuist.cli.options import Answers, AsJson, DomainName, described
from casuist.i18n import _
from casuist.identifiers import EQUALS

if TYPE_CHECKING:
    from casuist.consultation.sentences import Understanding


@described(_("Decide one problem, and explain the advice."))
def ask(
    context: typer.Context,
    name: DomainName,
    answers: Answers = None,
    why_not: Annotated[
        list[str] | None,
        typer.Option(metavar="OUTCOME", help=_("Also explain why this outcome is not advised.")),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help=_("Give every rule, setting and case."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.printing import print_json
    from casuist.cli.views.advice import print_advice, print_why_not
    from casuist.cli.views.sentence import print_understanding

    domain = casuist.load(name, context.obj)
    sentence, assignments = _split_sentence(
        domain, join_assignments(answers or [], domain.vocabulary)
    )
    values = parse_assignments(assignments, domain.vocabulary)
    if sentence:
        values = sentence.answers | domain.resolve_names(values)
    advice = domain.ask(values)
    why_not_results = [casuist.ask_why_not(domain, values, outcome) for outcome in why_not or ()]
    if as_json:
        output = advice.as_json()
        if items := [result.as_json() for result in why_not_results]:
            output["why_not"] = items if len(items) > 1 else items[0]
        print_json(output | ({"understood": sentence.as_json()} if sentence else {}))
        return
    if sentence:
        print_understanding(sentence)
    hint = "" if explain else _("Add --explain for every rule, setting and case.")
    print_advice(advice, domain.notice, explain=explain, hint=hint)
    for result in why_not_results:
        print_why_not(result)


def _split_sentence(
    domain: "casuist.Domain", arguments: list[str]
) -> tuple["Understanding | None", list[str]]:
    """Parse the `arguments` without `=` as a sentence. Return it and the other arguments."""
    words = [argument for argument in arguments if not EQUALS.search(argument)]
    sentence = domain.understand(" ".join(words)) if words else None
    if sentence is None or not (sentence.facts or sentence.absent):
        return None, arguments
    return sentence, [argument for argument in arguments if argument not in words]
