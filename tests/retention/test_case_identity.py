"""A case keeps one identity through creation, import, copying, packing and merging."""

import os
import random
import shutil
from pathlib import Path

import polars as pl
import pytest

import casuist
from casuist.authoring.checking.check import check
from casuist.deployment.packages.installing import install_package
from casuist.deployment.packages.packing import pack_domain

pytestmark = pytest.mark.filterwarnings("ignore::casuist.diagnostics.CasuistWarning")

DOMAIN = """\
attributes:
  serial: {type: number}
  height: {type: number, unit: cm}
decisions:
  action: {values: [keep, cut]}
"""
RENAMED = DOMAIN.replace("height: {", "tallness: {aliases: [height], ")


def write_domain(root, cases="", vocabulary=DOMAIN):
    for part, name, text in (("knowledge", "domain.yaml", vocabulary), ("cases", "a.csv", cases)):
        (root / part / "d").mkdir(parents=True, exist_ok=True)
        if text:
            (root / part / "d" / name).write_text(text, encoding="utf-8")
    return casuist.load("d", root)


def delete_domain(root):
    for part in ("knowledge", "rules", "cases"):
        shutil.rmtree(root / part / "d", ignore_errors=True)


def create_rows(serials, **id_formats):
    return [
        {name: pattern.format(serial) for name, pattern in id_formats.items()}
        | {"serial": serial, "height": 100 + serial, "action": "cut" if serial % 2 else "keep"}
        for serial in serials
    ]


def create_stands(count=12):
    return [
        {"height (cm)": 100 + 7 * (index * 5 % count), "soil": "ab"[index % 3 > 0]}
        | {"action": "cut" if index * 5 % count > 5 else "keep"}
        for index in range(count)
    ]


def get_pairs(root, name="d"):
    frame = casuist.load(name, root).cases.frame()
    height = "tallness" if "tallness" in frame.columns else "height"
    return sorted(frame.select("serial", height).rows()) if len(frame) else []


def find_id(domain, **values):
    (case_id,) = domain.cases.frame().filter(**values)["case_id"]
    return case_id


def transfer_package(source, target, name="d", **options):
    package = pack_domain(name, source / "package.casuist", source, **options).path
    return install_package(package, target, force=True)


@pytest.mark.parametrize("is_declared", [True, False])
def test_new_ids_with_known_facts_are_added(tmp_path, is_declared):
    stands = create_stands()
    first, second = (
        [{"ticket_id": f"T{start + index}", **row} for index, row in enumerate(stands)]
        for start in (100, 200)
    )
    path = casuist.create("d", first, "action", workspace=tmp_path).domain.knowledge.directories
    if not is_declared:  # Release 0.1.0 did not record the column.
        text = path.domain_file.read_text("utf-8")
        path.domain_file.write_text(text.replace("id_column: ticket_id", ""), "utf-8")
    cases = casuist.load("d", tmp_path).cases
    assert [cases.import_table(rows).added for rows in (second, second, first)] == [12, 0, 0]
    assert cases.get("T205").values == cases.get("T105").values


@pytest.mark.parametrize("header", ["id", "序号"])
def test_restarted_row_numbers_do_not_identify_cases(tmp_path, header):
    first = [{header: index, **row} for index, row in enumerate(create_stands(), 1)]
    cases = casuist.create("d", first, "action", workspace=tmp_path).domain.cases
    second = [row | {"height (cm)": row["height (cm)"] + 1} for row in first]
    assert [cases.import_table(rows).added for rows in (second, second, first)] == [12, 0, 0]


@pytest.mark.parametrize("scheme", ["content", "positional", "numbered", "extra column"])
def test_changes_follow_their_cases_into_a_remade_domain(tmp_path, scheme):
    def add_row_numbers(rows):
        numbered = [{"id": index, **row} for index, row in enumerate(rows, 1)]
        return numbered if scheme == "numbered" else rows

    stands = create_stands()
    domain = casuist.create("d", add_row_numbers(stands), "action", workspace=tmp_path).domain
    if scheme == "positional":  # The ids that release 0.1.0 wrote.
        row_ids = pl.Series("case_id", [f"row-{line:02}" for line in range(2, 14)])
        pl.DataFrame(stands).with_columns(row_ids).write_csv(tmp_path / "cases/d/cases.csv")
        domain = casuist.load("d", tmp_path)
    domain.cases.withdraw(find_id(domain, height=100))
    domain.cases.revise(find_id(domain, height=135), {"height": 136}, anyway=True)
    delete_domain(tmp_path)
    if scheme == "extra column":
        stands = [row | {"slope": "xy"[index % 2]} for index, row in enumerate(stands)]
    remade = casuist.create("d", add_row_numbers(stands[::-1]), "action", workspace=tmp_path).domain
    transfer_package(tmp_path, tmp_path / "laptop")
    expected = sorted({row["height (cm)"] for row in stands} - {100, 135} | {136})
    for each in (remade, casuist.load("d", tmp_path), casuist.load("d", tmp_path / "laptop")):
        assert sorted(each.cases.frame()["height"]) == expected


def test_a_remade_domain_that_cannot_read_the_logbook_is_refused(tmp_path):
    write_domain(tmp_path).cases.import_table(create_rows([1]))
    delete_domain(tmp_path)
    with pytest.raises(casuist.CasuistError, match="earlier domain d"):
        casuist.create("d", create_stands(), "action", workspace=tmp_path)
    assert not (tmp_path / "knowledge/d").exists()


def test_a_withdrawal_does_not_move_to_an_identical_case(tmp_path):
    header = "case_id,serial,height,action\n"
    write_domain(tmp_path, f"{header}T1,1,5,cut\nT2,1,5,cut\n").cases.withdraw("T1")
    assert write_domain(tmp_path, f"{header}T2,1,5,cut\n").cases.frame()["case_id"].item() == "T2"


@pytest.mark.parametrize("is_packed", [False, True])
def test_cases_and_learning_follow_a_change_of_unit(tmp_path, is_packed):
    domain = casuist.create("d", create_stands(), "action", workspace=tmp_path).domain
    if is_packed:
        domain.cases.revise(find_id(domain, height=135), {"height": 136}, anyway=True)
        transfer_package(tmp_path, tmp_path := tmp_path / "laptop")
    path = tmp_path / "knowledge/d/domain.yaml"
    path.write_text(path.read_text("utf-8").replace("unit: cm", "unit: m"), "utf-8")
    converted = casuist.load("d", tmp_path)
    before, after = domain.cases.frame(), converted.cases.frame()
    assert after["case_id"].equals(before["case_id"])
    assert list(after["height"] * 100) == pytest.approx(list(before["height"]))
    assert converted.vocabulary.attributes["height"].seen == pytest.approx((1, 1.77))
    query = [{"height": "123 cm", "soil": "a"}]
    expected = list(domain.retrieve(query)["similarity"])
    assert list(converted.retrieve(query)["similarity"]) == pytest.approx(expected, abs=1e-6)
    assert not converted.knowledge.is_learning_stale


def test_a_changed_unit_over_a_bare_header_is_reported(tmp_path):
    """Release 0.1.0 wrote no units into cases.csv or `seen`."""
    vocabulary = DOMAIN.replace("unit: cm", 'unit: cm, aliases: ["height (cm)"], seen: [5, 9]')
    assert not write_domain(
        tmp_path, "height,action\n5,cut\n9,keep\n", vocabulary
    ).knowledge.notices
    domain = write_domain(tmp_path, vocabulary=vocabulary.replace("unit: cm", "unit: m"))
    assert "height (cm)" in domain.knowledge.notices[0].hint


def test_child_rows_follow_a_change_of_unit_after_packing(tmp_path):
    vocabulary = DOMAIN + "tables:\n  stems:\n    attributes: {girth: {type: number, unit: mm}}\n"
    rows = [{"case_id": "a", "stems": [{"girth": 30}], "action": "cut"}]
    write_domain(tmp_path, vocabulary=vocabulary).cases.import_table(rows)
    transfer_package(tmp_path, tmp_path / "laptop")
    domain = write_domain(tmp_path / "laptop", vocabulary=vocabulary.replace("mm", "cm"))
    assert domain.cases.frame()["stems"].to_list() == [[{"girth": 3}]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.json", '[{"serial": 2, "action": "cut"},]'),
        ("b.txt", 'serial,action\n"2,cut\n3,cut\n'),
        ("b.txt", "serial,acton\n2,cut\n"),
        ("b.xlsb", "serial,action\n2,cut\n"),
        ("b.csv", "serial,heigth,action\n2,5,cut\n"),
        ("b.csv", "case_id,serial,action\nx,2,cut\ny,3,cut\n合计,5,\n"),
    ],
)
def test_what_is_skipped_among_the_cases_is_reported(tmp_path, name, text):
    assert not write_domain(tmp_path, "serial,action\n1,cut\n").knowledge.notices
    (tmp_path / "cases/d/readme.txt").write_text('Cases of 2020, from the "north district.\n')
    (tmp_path / "cases/d" / name).write_text(text, encoding="utf-8")
    places = [problem.place for problem in casuist.load("d", tmp_path).knowledge.notices]
    assert {place.file.name for place in places} == {name}


def test_an_import_prints_the_notices_of_its_table(tmp_path, run):
    write_domain(tmp_path)
    (tmp_path / "t.csv").write_text("case_id,serial,action\nx,2,cut\ny,3,cut\n合计,5,\n", "utf-8")
    result = run("cases", "import", "d", "t.csv")
    assert "t.csv" in result.err and "added: 2" in result.out


def test_a_second_sheet_among_the_cases_is_reported(tmp_path):
    import xlsxwriter

    write_domain(tmp_path)
    with xlsxwriter.Workbook(tmp_path / "cases/d/b.xlsx") as workbook:
        pl.DataFrame(create_rows([1, 2])).write_excel(workbook, "north")
        pl.DataFrame(create_rows([3])).drop("height").write_excel(workbook, "south")
    assert "south" in casuist.load("d", tmp_path).knowledge.notices[0].message


def test_a_partial_table_revises_only_its_columns(tmp_path):
    cases = write_domain(tmp_path).cases
    cases.import_table(rows := create_rows([1, 2, 3], case_id="c{}"))
    cases.withdraw("c3")
    actions = [{"case_id": f"c{serial}", "action": "keep"} for serial in (1, 2, 3)]
    result = cases.import_table(actions, revise=True)
    assert (result.revised, result.known) == (1, 2)
    assert "c3" in result.notices[0].message
    assert cases.import_table([{"case_id": "c2", "height": 7}], revise=True).revised == 1
    assert "c1, c2, c3" in cases.import_table(rows, revise=True).notices[0].message
    assert cases.frame().rows() == [("c1", 1, 101, "keep"), ("c2", 2, 7, "keep")]


@pytest.mark.parametrize("logbook", [True, False])
def test_a_withdrawal_reaches_the_laptop_that_retained_the_case(tmp_path, logbook):
    expert, laptop = tmp_path / "expert", tmp_path / "laptop"
    domain = write_domain(expert, "case_id,serial,height,action\na,1,5,cut\nb,2,6,cut\nc,3,7,cut\n")
    transfer_package(expert, laptop)
    retained = casuist.load("d", laptop).cases.retain(create_rows([4])[0], author="Li Wei")
    domain.workspace.merge(laptop)
    domain.cases.withdraw(retained.id, reason="confidential")
    domain.cases.withdraw("a")
    domain.cases.revise("b", {"height": 9})
    domain.cases.import_table(create_rows([5]))
    assert transfer_package(expert, laptop, logbook=logbook).disputes == 0
    expected = [(2, 9), (3, 7), *([(5, 105)] if logbook else [])]
    assert get_pairs(laptop) == expected
    history = (laptop / "cases/d/case-history.json").read_text("utf-8")
    assert "Li Wei" not in history and "confidential" not in history
    assert ('"height": 104' in history) == logbook
    casuist.load("d", laptop).cases.revise(retained.id, {})
    assert get_pairs(laptop) == sorted([*expected, (4, 104)])


def test_a_package_that_would_undo_a_withdrawal_is_refused(tmp_path):
    cases = "case_id,serial,height,action\na,1,5,cut\nb,2,6,cut\n"
    write_domain(tmp_path / "first", cases).cases.withdraw("a")
    write_domain(tmp_path / "second", cases)
    transfer_package(tmp_path / "first", tmp_path / "laptop")
    with pytest.raises(casuist.CasuistError, match="this package lacks: a"):
        install_package(pack_domain("d", tmp_path, tmp_path / "second").path, tmp_path / "laptop")


def test_a_merge_that_would_break_a_domain_is_refused(tmp_path):
    wider = DOMAIN.replace("attributes:", "attributes:\n  slope: {type: number}")
    own, other = write_domain(tmp_path / "own"), write_domain(tmp_path / "other", "", wider)
    own.cases.import_table(create_rows([1]))
    other.cases.import_table([{"serial": 2, "height": 3, "slope": 4, "action": "cut"}])
    with pytest.raises(casuist.CasuistError, match=r"slope[\s\S]*nothing was merged"):
        own.workspace.merge(tmp_path / "other")
    with pytest.raises(casuist.CasuistError, match="nothing was merged"):
        other.workspace.merge(tmp_path / "own", both=True)
    assert (get_pairs(tmp_path / "own"), get_pairs(tmp_path / "other")) == ([(1, 101)], [(2, 3)])


@pytest.mark.parametrize("route", ["merge", "install", "install and merge"])
@pytest.mark.parametrize("expert_imports_first", [True, False])
@pytest.mark.parametrize(
    "new_vocabulary", [RENAMED, DOMAIN.replace("cm", "m")], ids=["name", "unit"]
)
def test_imports_on_either_side_of_a_rename_do_not_double(
    tmp_path, route, expert_imports_first, new_vocabulary
):
    expert, laptop = tmp_path / "expert", tmp_path / "laptop"
    rows = pl.DataFrame(create_rows([1, 2, 3, 4, 4])).rename({"height": "height (cm)"})
    before, after = (expert, laptop) if expert_imports_first else (laptop, expert)
    write_domain(before).cases.import_table(rows)
    write_domain(before, vocabulary=new_vocabulary)
    write_domain(after, vocabulary=new_vocabulary).cases.import_table(rows)
    domain = casuist.load("d", expert)
    domain.cases.withdraw(find_id(domain, serial=1))
    domain.cases.revise(find_id(domain, serial=2), {"serial": 20})
    if "install" in route:
        transfer_package(expert, laptop)
    if "merge" in route:
        casuist.Workspace(laptop).merge(expert, both=True)
    for root in (expert, laptop):
        assert [serial for serial, _height in get_pairs(root)] == [3, 4, 4, 20]
        cases = casuist.load("d", root).cases
        assert (cases.import_table(rows).added, cases.disputes()) == (0, {})


def test_check_reports_cases_replaced_since_learning(tmp_path):
    domain = casuist.create("d", create_stands(), "action", workspace=tmp_path).domain
    assert not domain.knowledge.is_learning_stale
    path = tmp_path / "cases/d/cases.csv"
    pl.read_csv(path).with_columns(pl.col("height (cm)") + 1).write_csv(path)
    assert any("most cases were replaced" in p.message for p in check("d", tmp_path).problems)
    casuist.load("d", tmp_path).learn()
    assert not casuist.load("d", tmp_path).knowledge.is_learning_stale


def test_a_forest_copy_with_real_cases_is_revised_and_packed(tmp_path):
    domain = casuist.copy("x", "forest-tending", tmp_path)
    sample = (
        domain.cases.frame().filter(pl.col("treatment").str.contains("release")).row(0, named=True)
    )
    row = {name: value for name, value in sample.items() if value is not None}
    row |= {"case_id": "real", "case_mark": "real", "sub_compartment": "7", "plan_year": 2019}
    domain.cases.import_table([row])
    assert domain.cases.revise("real", {"平均树高": 12}).values["height"] == 12
    assert transfer_package(tmp_path, tmp_path / "laptop", "x").manifest.cases == 1
    assert list(casuist.load("x", tmp_path / "laptop").cases.frame()["height"]) == [12]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="requires fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("rename_count", range(4))
def test_a_copy_killed_between_renames_is_absent_or_complete(tmp_path, rename_count):
    write_domain(tmp_path, "serial,height,action\n1,5,cut\n")
    if (pid := os.fork()) == 0:
        rename, remaining = Path.replace, iter(range(rename_count))
        Path.replace = lambda *paths: os._exit(9) if next(remaining, -1) < 0 else rename(*paths)
        try:
            casuist.copy("e", "d", tmp_path)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9
    if rename_count == 0:
        casuist.copy("e", "d", tmp_path)
    assert get_pairs(tmp_path, "e") == [(1, 5)]


class ModelDomain:
    """Two sets of (step, serial, height) records. A height of None is a withdrawal."""

    def __init__(self, files=()):
        self.files, self.logbook = set(files), set()

    def get_heights(self):
        records = sorted(self.files | self.logbook, key=lambda record: record[0])
        return {serial: height for _step, serial, height in records}

    def get_pairs(self):
        return sorted(pair for pair in self.get_heights().items() if pair[1] is not None)


@pytest.mark.parametrize("seed", range(4))
def test_random_operations_agree_with_a_model(tmp_path, seed):
    generator = random.Random(seed)
    id_formats = {"case_id": "c{}"} if seed % 2 else {}
    roots = [tmp_path / name for name in "abc"[: 2 + (seed % 3 > 0)]]
    models, names = {}, ["d"]
    for root in roots:
        write_domain(root, pl.DataFrame(create_rows([0, 1], **id_formats)).write_csv())
        models[root, "d"] = ModelDomain({(0, 0, 100), (0, 1, 101)})
    operations = ["import", "revise", "withdraw", "install", "merge"] * 3 + ["copy"]
    for step in range(1, 25):
        operation = generator.choice(operations)
        root, name = generator.choice([k for k in models if (k[0] / "knowledge" / k[1]).exists()])
        other = generator.choice([each for each in roots if each != root])
        model, domain = models[root, name], casuist.load(name, root)
        changed = [(root, name)]
        if operation == "import":
            serials = generator.sample(range(7), 3)
            new = set(serials) - model.get_heights().keys()
            assert domain.cases.import_table(create_rows(serials, **id_formats)).added == len(new)
            model.logbook |= {(0, serial, 100 + serial) for serial in new}
        elif operation in ("revise", "withdraw") and model.get_pairs():
            serial = generator.choice(model.get_pairs())[0]
            height = 1000 + step if operation == "revise" else None
            if height:
                domain.cases.revise(find_id(domain, serial=serial), {"height": height})
            else:
                domain.cases.withdraw(find_id(domain, serial=serial))
            model.logbook.add((step, serial, height))
        elif operation == "copy":
            names.append(f"copy{step}")
            casuist.copy(names[-1], name, root)
            models |= {(each, names[-1]): ModelDomain() for each in roots}
            models[root, names[-1]].files = model.files | model.logbook
            changed = [(root, names[-1])]
        elif operation == "install":
            transfer_package(root, other, name)
            models[other, name].files = model.files | model.logbook
            changed = [(other, name)]
        elif operation == "merge" and domain.logbook.path.exists():
            casuist.Workspace(other).merge(root)
            for each in names:
                models[other, each].logbook |= models[root, each].logbook
            changed = [(other, each) for each in names]
        for key in changed:
            if (key[0] / "knowledge" / key[1]).exists():
                assert get_pairs(*key) == models[key].get_pairs(), (step, operation)
