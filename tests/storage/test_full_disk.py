import errno

import pytest

from casuist.diagnostics import CasuistError
from casuist.storage.files import write_atomically


def test_full_disk_keeps_the_old_file_and_leaves_no_temporary_file(tmp_path):
    path = tmp_path / "advice.csv"
    path.write_text("old")

    def write_until_full():
        with write_atomically(path) as temporary_path:
            temporary_path.write_text("partial")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(CasuistError, match=r"advice\.csv: .*the disk is full"):
        write_until_full()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
