"""The benchmarked features, each with its input and its entry point in each interface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import casuist
from benchmarks.features import inputs

Job = Callable[[], object]


@dataclass(frozen=True)
class Feature:
    title: str
    usual: int
    unit: str
    prepare: Callable[[int], None]
    command: str = ""
    python: Callable[[], Job] | None = None
    """Gives the job. What it does before that, such as loading the domain, is not timed."""
    keys: tuple[str, ...] = ()
    """See `time_key_sequence`."""


def _load_domain(name: str = "d") -> casuist.Domain:
    return casuist.load(name, ".")


def _call_by_name(name: str, *arguments: Any) -> Any:
    """Imported late, so that no feature's memory counts another's libraries."""
    return resolve_name(f"casuist.{name}")(*arguments)


def _create_job(name: str, *arguments: Any) -> Job:
    return partial(resolve_name(f"casuist.{name}"), *arguments)


def _run_consultation(domain: casuist.Domain) -> None:
    consultation, answers = domain.consult(), inputs.made_up(1, inputs.SEED).row(0, named=True)
    while question := consultation.next_question():
        consultation.answer(question.name, answers[question.name])


def _retain_and_ask(domain: casuist.Domain) -> None:
    case = inputs.made_up(1, inputs.SEED).row(0, named=True)
    domain.cases.retain(case, anyway=True)
    domain.ask({name: value for name, value in case.items() if name != "kind"})


def _prepare_reload() -> Job:
    _load_domain()
    return _load_domain


def _review_ais_log(domain: casuist.Domain) -> None:
    log = _call_by_name("toolkits.navigation.ais_files:read_log", Path("in.csv"))
    engine = _call_by_name("plugin_api:BatchEngine", domain.knowledge)
    _call_by_name(
        "toolkits.navigation.review:TrackReview", engine, log, 412_000_000, {}
    ).find_encounters()


def _prepare_tagging() -> Job:
    tagger = _call_by_name("extraction.storage:load_tagger", Path("model"))
    return lambda: list(tagger.tag_lines(_read_lines()))


def _read_lines() -> list[str]:
    return Path("in.txt").read_text("utf-8").split("\n")


def _list_format_features(extension: str, usual: int) -> list[Feature]:
    def prepare_read() -> Job:
        return _create_job("tables.sources:as_table", f"in.{extension}")

    def prepare_write() -> Job:
        frame = _call_by_name("tables.sources:as_table", "in.parquet").frame
        return _create_job("tables.writing:write_table", frame, f"out.{extension}")

    prepare_input, parquet = (
        partial(inputs.write_new_cases, ending=suffix) for suffix in (extension, "parquet")
    )
    command = f"decide d in.{extension} -o out.{extension}"
    return [
        Feature(f"read {extension}", usual, "rows", prepare_input, python=prepare_read),
        Feature(f"write {extension}", usual, "rows", parquet, python=prepare_write),
        Feature(f"decide, {extension} to {extension}", usual, "rows", prepare_input, command),
    ]


_FORMATS = {"csv": 10_000, "parquet": 10_000, "jsonl": 10_000}
_FORMATS |= {"xlsx": 2000, "dbf": 2000, "gpkg": 2000}
_BATCH = ("f3", "i n . c s v enter", "enter", "rows written")
_FOREST, _GRAIN = "forest-tending", "grain-storage"
_DECIDE = f"decide {_FOREST} in.csv -o out.csv"

# fmt: off
FEATURES = [
    *(feature for item in _FORMATS.items() for feature in _list_format_features(*item)),
    Feature("new", 1000, "rows", inputs.write_new_cases, "new e --from in.csv --outcome kind",
            lambda: _create_job("authoring.creation:create", "e", "in.csv", "kind", (), ".")),
    Feature("learn", 1000, "cases", inputs.write_cases, "learn d", lambda: _load_domain().learn),
    Feature("evaluate", 300, "cases", inputs.write_cases, "evaluate d --report out.html",
            lambda: _create_job("evaluation.evaluating:evaluate_domain", _load_domain().knowledge)),
    Feature("load", 20_000, "cases", inputs.write_cases, python=lambda: _load_domain),
    Feature("load again", 20_000, "cases", inputs.write_cases, python=_prepare_reload),
    Feature("ask", 10_000, "cases", inputs.write_cases, "ask d flag=yes n0=1",
            lambda: partial(_load_domain().ask, {"flag": "yes", "n0": 1})),
    Feature("next question", 10_000, "cases", inputs.write_cases,
            python=lambda: partial(_run_consultation, _load_domain()),
            keys=("enter", "Consultation")),
    Feature("retain, then ask", 10_000, "cases", inputs.write_cases,
            python=lambda: partial(_retain_and_ask, _load_domain())),
    Feature("decide, with explanations", 10_000, "rows", inputs.write_inventory, _DECIDE,
            lambda: partial(_load_domain(_FOREST).decide, "in.csv"), _BATCH),
    Feature("decide, by cases", 10_000, "cases", inputs.write_cases,
            python=lambda: partial(_load_domain().decide, "in.csv")),
    Feature("decide, by rules", 100, "rules", inputs.write_rules,
            python=lambda: partial(_load_domain().decide, "in.csv")),
    Feature("plan and report", 10_000, "rows", inputs.write_inventory,
            f"{_DECIDE} --budget area=3000 --report out.html",
            lambda: partial(_load_domain(_FOREST).plan, "in.csv", "area=3000")),
    Feature("fact-joining rules", 1000, "rows", inputs.write_stores,
            f"decide {_GRAIN} in.csv -o out.csv",
            lambda: partial(_load_domain(_GRAIN).decide, "in.csv")),
    Feature("check", 100, "rules", inputs.write_rules, "check d",
            lambda: partial(casuist.check, "d", "."), ("f4", "enter", "bands.rules")),
    Feature("diff", 100, "rules", inputs.write_rules, "diff d ./old",
            lambda: _create_job("authoring.difference:compare_versions", casuist.load("d", "old"),
                                _load_domain())),
    Feature("import cases", 10_000, "rows", inputs.write_new_cases, "cases import d in.csv",
            lambda: partial(_load_domain().cases.import_table, "in.csv", learn=False)),
    Feature("export cases", 10_000, "cases", inputs.write_cases, "cases export d -o out.csv",
            lambda: partial(_load_domain().cases.export, "out.csv")),
    Feature("list cases", 10_000, "cases", inputs.write_cases, "cases list d",
            lambda: _load_domain().cases.frame, ("f2", " of ")),
    Feature("audit cases", 2000, "cases", inputs.write_cases, "cases audit d",
            lambda: _create_job("evaluation.audit.auditing:audit_cases", _load_domain().knowledge)),
    Feature("merge", 30, "cases", inputs.write_other_logbook, "merge other",
            lambda: partial(casuist.Workspace.find(".").merge, "other/logbook.sqlite"),
            ("f7", "o t h e r enter", "l o g b o o k . s q l i t e enter", "erged")),
    Feature("ais", 2000, "reports", inputs.write_ais_log, "ais in.csv --ship 412000000",
            lambda: partial(_review_ais_log, _load_domain("colreg"))),
    Feature("extract words", 2000, "sentences", inputs.write_sentences, "extract words in.txt",
            lambda: _create_job("extraction.discovery:discover", _read_lines())),
    Feature("extract train", 100, "sentences", inputs.write_sentences,
            "extract train in.bio -o model",
            lambda: _create_job("extraction.training:train",
                         _call_by_name("extraction.corpus:read_corpus", Path("in.bio")))),
    Feature("extract tag", 1000, "sentences", inputs.write_tagger,
            "extract tag in.txt --model model",
            _prepare_tagging),
    Feature("graph import", 5000, "facts", inputs.write_facts,
            f"graph import {_GRAIN} facts-more.csv --entities entities-more.csv",
            lambda: partial(casuist.import_facts, _GRAIN, "facts-more.csv", "entities-more.csv",
                            workspace=".")),
    Feature("graph paths", 5000, "facts", inputs.write_graph, f"graph paths {_GRAIN} pest_1 pest_2",
            lambda: partial(_load_domain(_GRAIN).knowledge.graph.paths, "pest_1", "pest_2")),
    Feature("graph export", 5000, "facts", inputs.write_graph, f"graph export {_GRAIN} -o out.ttl",
            lambda: partial(casuist.open_graph(_GRAIN, ".").export, "out.ttl")),
]
# fmt: on
