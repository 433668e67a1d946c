"""casuist rules suggest, casuist rules exception, casuist rules workbook"""

from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import DomainName, described
from casuist.i18n import _

DecisionName = Annotated[
    str | None, typer.Option(metavar="NAME", help=_("The decision, if the domain has several."))
]


@described(_("Induce a short rule set from the cases, and compare written thresholds with them."))
def suggest_rules(
    context: typer.Context,
    name: DomainName,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help=_("Write this .rules file.")),
    ] = None,
    decision: DecisionName = None,
    max_rules: Annotated[
        int, typer.Option(metavar="N", help=_("The maximum number of rules for a decision."))
    ] = 12,
    force: Annotated[bool, typer.Option("--force", help=_("Replace FILE if it exists."))] = False,
) -> None:
    from casuist.authoring.induction.suggestions import check_output_path
    from casuist.cli.printing import print_problems, print_text

    if output:
        check_output_path(output, overwrite=force)
    # The rules in the file that is replaced do not count as written rules.
    drafts = {output: ""} if output and output.exists() else None
    domain = casuist.load(name, context.obj, drafts=drafts)
    suggestions = casuist.suggest_rules(domain, decision, max_rules=max_rules)
    if output:
        suggestions.save(output, overwrite=force)
        print_text(
            _("Suggested rules: {count}, in {file}", count=len(suggestions.rules), file=output)
        )
    else:
        print_text(suggestions.text.rstrip())
    # The text has the notices as comments, but not those about a decision that was skipped.
    print_problems([n for n in suggestions.notices if output or n.message not in suggestions.text])


@described(_("Write a workbook in which to enter local tables and settings with Excel."))
def write_workbook(context: typer.Context, name: DomainName) -> None:
    from casuist.cli.printing import print_text

    print_text(str(casuist.prepare_workbook(name, context.obj)))


@described(_("Make an exception rule and its test from a corrected case."))
def make_exception(
    context: typer.Context,
    name: DomainName,
    case: Annotated[str, typer.Argument(metavar="CASE", help=_("The id of the corrected case."))],
    fact: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help=_("Use this fact of the list; repeatable.")),
    ] = None,
    when: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help=_("Use this condition of your own; repeatable.")),
    ] = None,
    decision: DecisionName = None,
    save: Annotated[
        bool, typer.Option("--save", help=_("Save the exception, instead of only showing it."))
    ] = False,
) -> None:
    from casuist.cli.printing import is_interactive, print_text
    from casuist.cli.views import exception as view

    draft = casuist.ExceptionDraft(casuist.load(name, context.obj), case, decision)
    if fact or when or save:
        preview = draft.preview([*view.select_facts(draft, fact or []), *(when or [])])
        view.print_preview(preview)
        if save:
            view.save_preview(preview)
        else:
            print_text(_("Nothing was saved. Add --save to save it."))
    elif is_interactive():
        view.prompt_exception(
            draft, lambda text: typer.prompt(text, "", show_default=False, prompt_suffix="")
        )
    else:
        view.print_facts(draft)
        print_text(_("Choose with --fact N, or give a condition with --when."))
