"""A number in an xlsx sheet is read as the float that was stored."""

import random

import openpyxl
import pytest

from casuist.tables.sources import as_table


@pytest.mark.parametrize("exponent", [-12, -6, -3, 0, 4, 7, 11])
@pytest.mark.parametrize("digit_count", [2, 8, 12, 15])
def test_numbers_keep_every_digit(tmp_path, exponent, digit_count):
    generator = random.Random(exponent * 100 + digit_count)
    numbers = [
        float(f"{generator.uniform(-9, 9) * 10**exponent:.{digit_count}g}") for _row in range(30)
    ]
    book = openpyxl.Workbook()
    for cell in ["amount", *numbers]:
        book.active.append([cell])
    book.save(tmp_path / "t.xlsx")
    assert list(map(float, as_table(tmp_path / "t.xlsx").frame["amount"])) == numbers
