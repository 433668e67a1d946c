"""Builds a wheel of the running Casuist."""

import base64
import csv
import hashlib
import io
import json
import zipfile
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from casuist.deployment.bundles.wheels import build_wheel

_INSTALLER_FILES = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json")


def write_casuist_wheel(distribution: Distribution, directory: Path) -> None:
    """Build the wheel from an editable checkout, or else from the installed files."""
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        build_wheel(url2pathname(urlsplit(origin["url"]).path), directory)
        return
    stem, record = f"{distribution.name}-{distribution.version}", io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(
        directory / f"{stem}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED
    ) as wheel:
        for file in distribution.files or ():
            is_local = file.parts[0].endswith(".dist-info") and file.name in _INSTALLER_FILES
            # Installation regenerates scripts and bytecode.
            if is_local or file.parts[0] == ".." or file.suffix == ".pyc":
                continue
            wheel.writestr(str(file), content := file.read_binary())
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            rows.writerow([file, f"sha256={digest.decode()}", len(content)])
        rows.writerow([f"{stem}.dist-info/RECORD", "", ""])
        wheel.writestr(f"{stem}.dist-info/RECORD", record.getvalue())
