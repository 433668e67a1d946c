"""The key of the case cache covers the code that reads cases."""

from pathlib import Path

import pytest

import casuist
from casuist.case_base.cache import _READING_CODE


@pytest.mark.parametrize("pattern", _READING_CODE)
def test_each_source_pattern_matches_files(pattern):
    assert list(Path(casuist.__file__).parent.glob(pattern))
