import json
import os
import subprocess
import sys

import pytest

from casuist.deployment.doctor import environment, health_check, software


@pytest.fixture
def findings(run, monkeypatch):
    """Run only the workspace checks, since the others start a process for each library."""
    for check in (software.check_system, software.check_libraries, environment.check_caches):
        monkeypatch.setattr(f"{check.__module__}.{check.__name__}", tuple)
    domains = health_check.WorkspaceRoot.domains
    monkeypatch.setattr(
        health_check.WorkspaceRoot,
        "domains",
        lambda space: {name: item for name, item in domains(space).items() if not item.bundled},
    )

    def run_doctor():
        result = run("doctor", "--json")
        report = json.loads(result.out)
        assert result.status == (0 if report["passed"] else 1)
        return report["passed"], {item["subject"]: item for item in report["findings"]}

    return run_doctor


def test_a_healthy_workspace_passes(expert, findings):
    expert.cases.withdraw("a1")
    passed, results = findings()
    assert passed and "is sound" in results["logbook"]["text"]
    assert results["domain:pumps"]["text"] == "Domain pumps: 1 rules, 7 cases"


def test_a_broken_domain_and_a_damaged_logbook(expert, findings):
    (expert.knowledge.directories.rules / "a.rules").write_text(
        "rule a when heet > 1 then forbid run"
    )
    expert.logbook.path.write_bytes(b"not a logbook" * 100)
    passed, results = findings()
    assert not passed and "move it aside" in results["logbook"]["cure"]
    assert "a.rules:1:" in results["domain:pumps"]["text"]
    assert "casuist check pumps" in results["domain:pumps"]["cure"]


def test_it_works_when_the_libraries_do_not(tmp_path):
    broken = {
        "numpy": "import os; os._exit(9)",
        "polars": "import warnings; warnings.warn('Missing required CPU features', RuntimeWarning)",
        "numba": "raise ImportError('DLL load failed')",
        **dict.fromkeys(("yaml", "textual", "torch", "pyais"), "raise OSError('gone')"),
    }
    for name, code in broken.items():
        (tmp_path / f"{name}.py").write_text(code)
    process = subprocess.run(
        [sys.executable, "-m", "casuist", "doctor", "--json", "-w", tmp_path],
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]), "PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert (process.returncode, process.stderr) == (1, b"")
    results = {item["subject"]: item for item in json.loads(process.stdout)["findings"]}
    assert "status 9" in results["library:numpy"]["text"]
    assert "polars[rtcompat]" in results["library:polars"]["cure"]
    assert "Visual C++" in results["library:numba"]["cure"]
    assert results["library:lark"]["state"] == "ok"
    assert results["extra:ais"]["state"] == results["encoding"]["state"] == "warning"
