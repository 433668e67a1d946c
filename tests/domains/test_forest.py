"""The forest domain as a forester meets it: headers, codes, files and past designs."""

import polars as pl
import pytest

import casuist
from casuist.evaluation.audit.violations import find_violations
from casuist.tables.sources import as_table
from casuist.tables.writing import write_table
from samples import forest_tending as samples

STAND = {
    ("land_quality", "林地质量等级", "ZL_DJ", "LDZLDJ"): ("grade_2", "Ⅱ", "2"),
    ("land_class", "地类", "DI_LEI", "LDDL"): ("tree_forest", "乔木林地", "0111"),
    ("age_group", "龄组", "LING_ZU", "LINGZU"): ("middle_aged", "中龄林", "2"),
    ("canopy_closure", "郁闭度/覆盖度", "YU_BI_DU", "YBD"): ("0.85", "0.85", "0.85"),
    ("forest_category", "森林类别", "SEN_LIN_LB", "SLLB"): ("general_public", "一般公益林", "012"),
    ("forest_use", "林种", "LIN_ZHONG", "LZ"): ("water_source", "水源涵养林", "111"),
    ("species", "优势树种", "YOU_SHI_SZ", "YSSZ"): ("oak", "柞树", "410000"),
    ("origin", "起源", "QI_YUAN", "QY"): ("wholly_natural", "纯天然", "11"),
    ("structure", "群落结构", "QUN_LUO_JG", "SLQLJG"): ("complete", "完整结构", "1"),
    ("stems", "伐前株数", "MEI_GQ_ZS", "GQZS"): ("1300", "1300", "1300"),
    ("volume", "伐前蓄积", "HUO_LMGQXJ", "GQXJ"): ("140", "140", "140"),
    ("height", "平均树高", "PINGJUN_SG", "PJSG"): ("15", "15", "15"),
    ("diameter", "平均胸径", "PINGJUN_XJ", "PJXJ"): ("14", "14", "14"),
}
DENSE = {"age_group": "middle_aged", "canopy_closure": "0.85"}
NATIONAL_PLOTS = """
columns:
  land_type: {attribute: land_class, codes: {251: non_forest}}
  dominant_tree_species:
    attribute: species
    codes: {150: larch, 410: oak, 420: birch, 421: white_birch, 460: elm, 530: poplar,
            590: soft_broadleaf, 620: mixed_broadleaves, 630: mixed}
  crown_density: {attribute: canopy_closure, scale: 0.01}
  average_age: mean_age
  disaster_type: damage
  disaster_level: damage_grade
"""


@pytest.fixture(scope="module")
def forest(checkout):
    return casuist.load("forest-tending", checkout)


def decide_stand(domain, **facts):
    return domain.decide([facts]).row(0, named=True)


def test_the_bundled_cases_are_the_generator_s_and_break_no_rule(forest):
    assert (
        samples.generate_cases().write_csv().splitlines()
        == samples.CASES_FILE.read_text().splitlines()
    )
    assert forest.knowledge.cases.is_sample.all()
    assert dict(samples.generate_cases()["treatment"].value_counts().rows()) == samples.CASE_COUNTS
    assert list(find_violations(forest.knowledge)) == []


def test_everything_has_both_languages_and_every_clause_is_unverified(forest):
    for attribute in forest.vocabulary.attributes.values():
        texts = [attribute.label, *(value.label for value in attribute.values)]
        texts += [attribute.question] if attribute.asked else []
        assert all(text.en and text.zh for text in texts), attribute.name
    cited = [rule for rule in forest.knowledge.rules.rules if "15781" in rule.source]
    assert cited and all(rule.unverified and "-2015" in rule.source for rule in cited)


@pytest.mark.parametrize(("header", "spelling"), [(1, 1), (2, 2), (3, 2), (2, 1)])
def test_chinese_and_pinyin_columns_give_the_same_advice(forest, header, spelling):
    plain = decide_stand(forest, **{names[0]: values[0] for names, values in STAND.items()})
    other = decide_stand(forest, **{n[header].lower(): v[spelling] for n, v in STAND.items()})
    assert list(other.values())[len(STAND) :] == list(plain.values())[len(STAND) :]
    assert plain["decision"] == "increment_felling"


@pytest.mark.parametrize("code", ["231", "233"])
def test_a_code_that_lists_swap_is_not_taken_for_a_short_rotation(forest, code):
    stand = {"age_group": "young", "canopy_closure": "0.6", "cover_class": "sparse"}
    advice = decide_stand(forest, LIN_ZHONG=code, **stand)
    assert advice["decision"] == "no_tending_indicated"
    assert "forest_use" in advice["needs"]
    assert decide_stand(forest, LIN_ZHONG="短轮伐期", **stand)["decision"] != advice["decision"]


@pytest.mark.parametrize(
    "cell", [{"QI_YUAN": "萌生"}, {"DI_LEI": "112"}, {"LIN_ZHONG": "131"}, {"PJSG": "116"}]
)
def test_what_could_be_misread_is_refused(forest, cell):
    advice = decide_stand(forest, **DENSE, **cell)
    assert advice["status"] == "invalid"
    assert next(iter(cell)) in advice["note"]


def test_short_species_codes_and_totals_are_not_guessed_at(forest):
    assert (
        "no past case has such a Dominant species"
        in decide_stand(forest, **DENSE, YSSZ="150")["note"]
    )
    (batch,) = forest.batches([{**DENSE, "XBXJ": "900", "XB_XJ": "900", "XBZS": "9000"}])
    assert batch.reading.unmatched == ["XBXJ", "XB_XJ", "XBZS"]


def test_closure_typed_as_85_is_invalid_but_hides_no_quarantine(forest):
    advice = decide_stand(
        forest, land_class="111", age_group="4", closure="85", quarantine_pest="有"
    )
    assert (advice["decision"], advice["status"]) == (None, "invalid")
    assert "85%" in advice["note"] and "Quarantine pest: no infested tree" in advice["note"]


def test_an_unvisited_stand_says_what_to_check_and_what_similar_stands_had(forest):
    advice = decide_stand(forest, age_group="young", canopy_closure="0.75", cover_class="sparse")
    assert (advice["decision"], advice["status"]) == ("no_tending_indicated", "provisional")
    assert "target_suppressed" in advice["needs"]
    assert "similar cases had release cutting" in advice["note"]


def test_the_sample_overlay_touches_only_stands_that_ask_for_it(forest):
    inventory = samples.generate_stands(3000, seed=4, on_site=True)
    without = forest.decide(inventory)
    assert not without["rules"].str.contains("local_|overlay").any()
    felled = forest.decide(inventory.with_columns(sample_overlay=True)).filter(
        pl.col("rules").str.contains("after_felling")
    )
    assert felled["status"].unique().to_list() == ["firm"]
    assert (felled["canopy_closure"] - felled["closure_after"]).round(6).unique().to_list() == [0.1]
    assert felled["closure_after"].min() == 0.6
    assert felled.filter(forest_category="key_public")["intensity"].max() == 15


def test_a_stand_among_last_year_s_designs_is_not_advised_again(tmp_path):
    directories = casuist.copy("farm", "forest-tending", tmp_path).knowledge.directories
    designs = "林场,林班,小班,设计年度,龄组,郁闭度,抚育方式\n朝阳,012,3,2025,中龄林,0.85,生长伐\n"
    (directories.cases / "2025.csv").write_bytes(designs.encode("gbk"))
    rows = [
        {"LIN_CHANG": farm, "LIN_BAN": 12, "XIAO_BAN": 3, "plan_year": year, **DENSE}
        for farm, year in [("朝阳", 2026), ("朝阳", 2025), ("青山", 2026), ("朝阳", 2030)]
    ]
    advice = casuist.load("farm", tmp_path).decide(rows)
    assert (advice["decision"] == "no_tending").to_list() == [True, False, False, False]
    assert advice["status"][0] == "firm"


def test_a_gbk_dbf_goes_through_the_command(run, checkout, tmp_path):
    row = {names[1]: values[1] for names, values in STAND.items() if len(names[1]) <= 5}
    write_table(pl.DataFrame([row | {"郁闭度": "0.85", "立地条件": "好"}]), tmp_path / "小班.dbf")
    (tmp_path / "小班.cpg").unlink(missing_ok=True)
    assert "中龄林".encode("gbk") in (tmp_path / "小班.dbf").read_bytes()
    done = run(
        "decide", "forest-tending", "小班.dbf", "-o", "out.dbf", "-w", checkout, "--lang", "zh"
    )
    assert done.status == 0
    assert as_table(tmp_path / "out.dbf").frame["decision"].to_list() == ["生长伐"]


def test_real_plots_need_a_map_and_then_are_all_decided(forest, data, tmp_path):
    plots = data / "forest" / "china-nfi-plots.csv"
    (tmp_path / "map.yaml").write_text("columns: {crown_density: canopy_closure}")
    with pytest.raises(casuist.CasuistError, match="per cent"):
        forest.decide(plots, column_map=tmp_path / "map.yaml")
    (tmp_path / "map.yaml").write_text(NATIONAL_PLOTS)
    advice = forest.decide(plots, column_map=tmp_path / "map.yaml")
    assert advice["decision"].null_count() == 0
    closure = pl.col("crown_density").cast(int)
    in_scope = (pl.col("land_type") == "111") & pl.col("age_group").is_in(["1", "2"])
    treated = advice.filter(~pl.col("decision").str.starts_with("no_tending"))
    assert len(treated) and treated.filter(~in_scope | closure.is_between(50, 79)).is_empty()
    assert advice.filter(~in_scope)["decision"].unique().to_list() == ["no_tending"]
