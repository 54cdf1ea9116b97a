"""What only a process of its own can show of the command line."""

import json
import subprocess
import sys

import pytest


def test_asking_imports_neither_dagster_nor_torch(demo_home):
    program = (
        "import sys; from faultbook.cli.main import app;"
        "app(['ask', 'What voltage was measured on the shaft?', '--home', sys.argv[1]], standalone_mode=False);"
        "print(sorted({'dagster', 'torch', 'onnxruntime'} & sys.modules.keys()))"
    )
    output = subprocess.run(
        [sys.executable, "-c", program, demo_home], capture_output=True, text=True, check=True
    ).stdout
    assert output.splitlines()[0] == "38 V"
    assert output.splitlines()[-1] == "['onnxruntime']"


@pytest.mark.parametrize("package", ["faultbook", "rag_assets"])
def test_python_runs_either_package_as_the_command(lab_home, package):
    command = [
        sys.executable,
        "-m",
        package,
        "sql",
        "SELECT count(*) AS n FROM documents",
        "--json",
        "--home",
        lab_home,
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, json.loads(result.stdout)) == (0, {"n": 5}), result.stderr
