"""The application's wording of the shell's messages that name a command, option or file."""

from casuist_tui.language import _

_FIELDS = {name: f"{{{name}}}" for name in ("name", "names", "title", "count", "open", "file")}
_FIELDS |= {name: f"{{{name}}}" for name in ("dates", "encoding", "cases", "k")}
"""Passing these to `_` leaves the fields in the translated template."""


def build_message_overrides() -> dict[str, str]:
    """Return a template in the current language for each of the shell's English messages."""
    return _build_table_overrides() | _build_case_overrides() | _build_domain_overrides()


def _build_table_overrides() -> dict[str, str]:
    four_digits = _("write the year with four digits")
    return {
        "choose one with --sheet": _("choose the sheet where the columns are shown"),
        "state the decimal mark in a --map file": _(
            "save the numbers without thousands separators"
        ),
        "write {dates}, or give date_order in a --map file": _("write {dates}", **_FIELDS),
        "write the year with four digits, or set first_year in a --map file": four_digits,
        "rename one, or name the right one in a --map file": _(
            "choose the right one when matching columns"
        ),
        "correct the header, or give the unit in a --map file": _(
            "choose its unit when matching columns"
        ),
        "it looks like per cent: add (%) to the header, or give scale: 0.01 with --map": _(
            "it looks like per cent: multiply it by 0.01 when matching columns"
        ),
        "these may be codes of another list: translate them with --map": _(
            "these may be codes of another list: say what they mean when matching columns"
        ),
        "give its unit, scale or no-value marks with --map": _(
            "give its unit or its marks for no value when matching columns"
        ),
        "expected {names}; rename the columns, or use --map": _(
            "match the columns to these: {names}", **_FIELDS
        ),
        "name its column with --map, or count rows: rows=50": _(
            "match its column, or limit the number of rows instead"
        ),
        "give the right encoding with --encoding, or write it in {file}": _(
            "choose the right encoding where the columns are shown"
        ),
        "the file was read as {encoding}; if its text is garbled, give --encoding, such as "
        "gbk, big5 or cp1252, or save it as UTF-8": _(
            "if the text is garbled, choose another encoding where the columns are shown"
        ),
        "if it is not known before the decision, leave it out with --ignore": _(
            "if it is not known before the decision, it belongs under Columns to leave out"
        ),
        "if that is wrong, change its type in domain.yaml": _(
            "for a new domain, Column types can correct this"
        ),
        "give one for each outcome, as in --unit-cost OUTCOME=300元/亩": _(
            "give one for each outcome"
        ),
        "--priority needs --budget": _("a priority needs a budget"),
        "check that --outcome names the right column": _("check that the outcome column is right"),
        "it is an output column of casuist decide": _("it is a column of advice from a plan"),
    }


def _build_case_overrides() -> dict[str, str]:
    see_cases = _("see Cases, with F2 on the home screen")
    import_cases = _("import past decisions, with 2 on the home screen")
    see_review = _("see the review queue, with F6 on the home screen")
    return {
        "to add them to domain.yaml, import again with --extend": _(
            "match these values, or set Add new columns and values to Yes"
        ),
        "To add them to the domain and compare them, import again with --extend.": _(
            "To compare them too, import again with Add new columns and values set to Yes."
        ),
        "Attributes added to domain.yaml: {names}": _("Attributes added: {names}", **_FIELDS),
        "{name} is declared in domain.yaml as the outcome that means no action": _(
            "the domain now has an outcome that means no action"
        ),
        "to replace the stored case, add --revise; for a new case, empty its case_id": _(
            "to replace the stored case, set Revise stored cases to Yes; for a new case, empty "
            "its id"
        ),
        "The cases record only actions, so the indication rules decide whether to act. To "
        "learn that too, add the inventory that they were chosen from: casuist cases import "
        "{name} TABLE --inventory INVENTORY": _(
            "The cases record only actions, so the indication rules decide whether to act. To "
            "learn that too, import again with the inventory that they were chosen from."
        ),
        "add past decisions with casuist cases import, or name a table with --cases": import_cases,
        "import cases with casuist cases import": import_cases,
        "to restore or change one, use casuist cases revise": see_cases,
        "casuist cases list {name} shows the ids": see_cases,
        "review each with: casuist cases show {name} CASE": see_cases,
        "list them with: casuist graph review {name}": see_review,
        "keep a former name as an alias, or reject it with casuist graph review": _(
            "keep a former name as an alias, or reject it in the review queue"
        ),
        "The bundled domain {name} is read-only, so it was copied to {directory}. The copy is "
        "used from now on, and a newer Casuist will not change its rules.": _(
            "A bundled domain is read-only, so a local copy was made. The copy is used from now "
            "on, and a newer Casuist will not change its rules."
        ),
        "{name}: Cases in force: {count}; in dispute: {open}.": _(
            "{title}: Cases in force: {count}; in dispute: {open}.", **_FIELDS
        ),
    }


def _build_domain_overrides() -> dict[str, str]:
    learn = _("learn again, with 3 on the home screen")
    restore = _("To go back, press 9 on the home screen.")
    return {
        "correct the cause, then run: casuist learn {name}": learn,
        "run: casuist learn {name}": learn,
        "model {name} is stale, as its declaration or cases changed: run casuist learn": _(
            "model {name} is stale: learn again, with 3 on the home screen", **_FIELDS
        ),
        "model {name} is not trained: run casuist learn": _(
            "model {name} is not trained: learn, with 3 on the home screen", **_FIELDS
        ),
        "make a copy with: casuist new {name} --like {name}": _(
            "learning, with 3 on the home screen, makes a copy that can be changed"
        ),
        "Learned {name} from {cases} cases (method {method}; the nearest {k} vote).": _(
            "Learned {name} from {cases} cases (the nearest {k} vote).", **_FIELDS
        ),
        "Learned scores ({names}) have {weight} of the weight beside the vote.": _(
            "Learned scores have {weight} of the weight beside the vote.", weight="{weight}"
        ),
        "To see how often it is right: casuist evaluate {name}": _(
            "To see how often it is right, evaluate it with 3 on the home screen."
        ),
        "The chance of such a lead by luck alone: p {chance}.": "",
        "If they are not known before the decision, give them weight: 0 in domain.yaml.": _(
            "If they are not known before the decision, make the domain again without them."
        ),
        "for a column that new left out, name the original table with --cases": "",
        "On the other laptop, run: casuist domain install {file}": _(
            "On the other laptop, press 8 on the home screen and choose this file."
        ),
        "this is not a domain made by casuist domain pack, or it is damaged": _(
            "this is not a packed domain, or it is damaged"
        ),
        "to replace it, add --force; casuist domain restore can bring it back": _(
            "to replace it, set Replace anyway to Yes; it can be restored later"
        ),
        "Cases that were also changed here: {count}. See: casuist cases list {name} --disputed": _(
            "Cases that were also changed here: {count}. F2 on the home screen shows them.",
            **_FIELDS,
        ),
        "To go back, run: casuist domain restore {name}": restore,
        "To undo this, run: casuist domain restore {name}": restore,
    }
