"""Message translation and bilingual labels."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from casuist.disk_cache import load_or_build

Language = Literal["en", "zh"]

# Process-wide, because worker threads must use the language of the user interface.
_language: Language = "en"


def set_language(language: Language) -> None:
    """Set the language of messages and labels for the whole process."""
    global _language
    _language = language


def current_language() -> Language:
    return _language


class Catalogue:
    """Translates English messages with the gettext catalogues in `folder`/zh."""

    def __init__(self, folder: Path) -> None:
        self._directory = folder
        self.overrides: Mapping[str, str] = {}
        """Templates, already translated, that replace those of the given English messages."""

    @cached_property
    def chinese(self) -> dict[str, str]:
        paths = sorted((self._directory / "zh").glob("*.po"))

        def parse_catalogues() -> bytes:
            import polib

            entries = (e for path in paths for e in polib.pofile(str(path), encoding="utf-8"))
            return json.dumps({entry.msgid: entry.msgstr for entry in entries}).encode()

        return dict(json.loads(load_or_build("messages", paths, parse_catalogues)))

    def __call__(self, message: str, /, **fields: object) -> str:
        template = self.chinese.get(message, message) if _language == "zh" else message
        template = self.overrides.get(message, template)
        return template.format(**fields)


_ = Catalogue(Path(__file__).parent / "locale")

_WIDE_CHARACTER = "[\u2e80-\u9fff\uff00-\uffef“”]"
_REDUNDANT_SPACE = re.compile(
    rf"(?<={_WIDE_CHARACTER}) (?={_WIDE_CHARACTER}|[（，。；：])|(?<=[（）“”，；：]) |(?<=\d) (?=%)"
)
_LANGUAGE_SEPARATOR = " // "


def join_words(words: Iterable[str]) -> str:
    """Join the non-empty items of a list, with an enumeration comma in Chinese."""
    return _(", ").join(filter(None, words))


def join_phrases(phrases: Iterable[str]) -> str:
    """Join the non-empty parts of a sentence with the language's comma."""
    return ("，" if _language == "zh" else ", ").join(filter(None, phrases))


def join_clauses(clauses: Iterable[str]) -> str:
    """Join the non-empty `clauses` with the language's semicolon."""
    return _("; ").join(filter(None, clauses))


def append_remark(text: str, remark: str) -> str:
    """Return `text` followed by `remark`, if any, in the language's parentheses."""
    return _("{text} ({remark})", text=text, remark=remark) if remark else text


def normalize_spaces(text: str) -> str:
    """In Chinese, remove the spaces that a template leaves around a field that holds Chinese."""
    return _REDUNDANT_SPACE.sub("", text) if _language == "zh" else text


def select_language(text: str) -> str:
    """Return the current language's half of `ENGLISH // CHINESE`, or else all of `text`.

    >>> select_language("Manual, table 2 // 手册表 2"), select_language("https://example.org")
    ('Manual, table 2', 'https://example.org')
    """
    english, _separator, chinese = text.partition(_LANGUAGE_SEPARATOR)
    return str(Label(english, chinese))


@dataclass(frozen=True, slots=True)
class Label:
    """A text in English and Chinese, each the fallback for the other.

    >>> str(Label(zh="郁闭度")), bool(Label())
    ('郁闭度', False)
    """

    en: str = ""
    zh: str = ""

    def __str__(self) -> str:
        return (self.zh or self.en) if _language == "zh" else (self.en or self.zh)

    def __bool__(self) -> bool:
        return bool(self.en or self.zh)

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(text for text in (self.en, self.zh) if text)


NO_LABEL = Label()
