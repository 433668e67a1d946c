"""A field sheet that an earlier release wrote can still be read. Never regenerate the sample."""

import shutil
from pathlib import Path

import casuist


def test_a_filled_field_sheet_of_format_1(tmp_path):
    shutil.copytree(Path(__file__).with_name("version-1"), tmp_path, dirs_exist_ok=True)
    domain = casuist.load("pumps", tmp_path)
    casuist.read_field_sheet(domain, Path(__file__).with_name("field-sheet-1.xlsx"))
    assert domain.decide([{"load": 5, "unit": "old_pump"}])["decision"].to_list() == ["stop"]
