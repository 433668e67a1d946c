"""Arguments of the form NAME=VALUE."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import EQUALS, split_assignment

if TYPE_CHECKING:
    from casuist.vocabulary.attributes import Vocabulary


def parse_assignments(
    arguments: list[str], vocabulary: "Vocabulary | None" = None
) -> dict[str, str]:
    """Return the values by name. A name in `vocabulary` may itself contain an equals sign."""
    values: dict[str, str] = {}
    for argument in join_assignments(arguments, vocabulary):
        name, value = split_assignment(argument, _get_name_lookup(vocabulary)) or ("", "")
        if not name:
            hint = _('put a value with spaces in quotes, as in name="two words"')
            raise create_error(_("{text} is not of the form NAME=VALUE", text=argument), hint=hint)
        if name in values:
            raise create_error(_("{key} is given twice", key=name))
        values[name] = value
    return values


def join_assignments(arguments: list[str], vocabulary: "Vocabulary | None") -> list[str]:
    """Join arguments that the shell split at spaces, such as `height = 12`."""
    joined: list[str] = []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        is_name = previous and (
            not EQUALS.search(previous) or _get_name_lookup(vocabulary)(previous)
        )
        follows_equals = EQUALS.fullmatch(previous) and not EQUALS.search(argument)
        if (is_name and EQUALS.match(argument)) or follows_equals:
            joined[-1] += argument
        else:
            joined.append(argument)
    return joined


def _get_name_lookup(vocabulary: "Vocabulary | None") -> Callable[[str], object]:
    return lambda name: vocabulary and vocabulary.names.get(name)
