"""Minimal wheels for the tests of bundles."""

import zipfile


def write_wheel(directory, name, version, *needs, tag="py3-none-any"):
    directory.mkdir(exist_ok=True)
    about = f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = {
        f"{name}/__init__.py": "",
        f"{about}/METADATA": "\n".join(lines + [f"Requires-Dist: {spec}" for spec in needs]),
        f"{about}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{about}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
        f"{about}/licenses/LICENSE": "License text",
    }
    files[f"{about}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{about}/RECORD"])
    with zipfile.ZipFile(path := directory / f"{name}-{version}-{tag}.whl", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    return path
