from textwrap import dedent

import pytest

import casuist

FILES = {
    "knowledge/plant/graph.yaml": """
        types:
          machine: {zh: 设备}
          pump: {parent: machine}
          fan: {parent: machine}
          fault: {aliases: [FLT]}
        relations:
          suffers:
            aliases: [易发]
            from: machine
            to: fault
            patterns: ["{machine}...易发{fault}", "{machine} ... suffers from {fault}"]
          leads_to: {from: fault, to: fault, ends: [cause, effect]}
        """,
    "knowledge/plant/entities.csv": """
        id,type,en,zh,aliases
        p1,pump,feed pump,给水泵,一号泵; P-1
        p2,pump,sump pump,排污泵,
        f1,fan,draught fan,引风机,
        leak,fault,leak,泄漏,
        wear,fault,wear,磨损,
        fire,fault,fire,起火,
        """,
    "knowledge/plant/facts.csv": """
        head,relation,tail,source,unverified
        给水泵,易发,leak,Manual 1,
        p2,suffers,wear,Hearsay,yes
        leak,leads_to,fire,Manual 2,
        wear,leads_to,fire,Manual 3,
        """,
    "knowledge/plant/domain.yaml": """
        attributes:
          unit: {type: taxonomy, values_from: machine}
        decisions:
          action: {values: [run, guard]}
        """,
    "rules/plant/a.rules": """
        let burns = exists(s in suffers, l in leads_to
                           where s.machine = unit and l.cause = s.fault and l.effect = fire)
        rule guard when burns then recommend guard
        rule run when not burns then recommend run
        """,
}


@pytest.fixture
def plant(tmp_path):
    """Return a function that writes a small domain with a graph under `tmp_path` and loads it."""

    def create_domain(directory="."):
        for name, text in FILES.items():
            path = tmp_path / directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(text).lstrip("\n"), "utf-8")
        return casuist.load("plant", tmp_path / directory)

    return create_domain


@pytest.fixture
def document(tmp_path):
    def write_document(text, name="notes.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write_document
