"""conda-env and with-tools on a machine without micromamba. A local package stands in for the download."""

import os
import shutil

import pytest

CONDA_ENV = '"$ROOT/pipelines/setup/conda-env"'
WITH_TOOLS = '"$ROOT/pipelines/setup/with-tools"'
MICROMAMBA = """#!/usr/bin/env bash
while [[ $1 != --prefix ]]; do shift; done
mkdir -p "$2/bin"
printf '#!/bin/sh\\necho installed cmake\\n' >"$2/bin/cmake"
chmod +x "$2/bin/cmake"
echo run >>"$2/contents"
echo run >>runs
sleep 0.2
[[ ! -e broken ]]
"""


@pytest.fixture
def machine(sh):
    """The environment of a machine whose PATH has every program but micromamba."""
    for program in ("curl", "bzip2"):
        if not shutil.which(program):
            pytest.skip(f"conda-env would have to install {program}")
    sh.write("package/bin/micromamba", MICROMAMBA).chmod(0o755)
    sh.out("tar -cjf micromamba.tar.bz2 -C package bin")
    folders = [folder for folder in os.get_exec_path() if not os.path.exists(f"{folder}/micromamba")]
    if "/usr/bin" not in folders:
        pytest.skip("micromamba is a system program here")
    return {
        "PATH": os.pathsep.join(folders),
        "HIVELESS_CACHE": str(sh.folder / "cache"),
        "MICROMAMBA_URL": (sh.folder / "micromamba.tar.bz2").as_uri(),
    }


def test_calls_at_the_same_time_make_one_environment(sh, machine):
    folders = sh.out(f"{CONDA_ENV} x a & {CONDA_ENV} x a & {CONDA_ENV} x a; wait", env=machine).splitlines()
    assert folders == [folders[0]] * 3
    assert sh.read("runs") == "run\n"
    assert sh.out(f"{CONDA_ENV} x a b", env=machine).strip() != folders[0]


def test_a_half_made_environment_is_made_anew(sh, machine):
    broken = sh.write("broken", "")
    failed = sh.run(f"{CONDA_ENV} x a", env=machine)
    assert (failed.status, failed.out) == (1, "")
    broken.unlink()
    folder = sh.out(f"{CONDA_ENV} x a", env=machine).strip()
    assert sh.read("runs") == "run\nrun\n"
    assert sh.read(f"{folder}/contents") == "run\n"


def test_a_failed_download_says_what_to_do(sh, machine):
    sh.out("truncate -s 50 micromamba.tar.bz2")
    result = sh.run(f"{CONDA_ENV} x a", env=machine)
    assert result.status == 1
    assert "MICROMAMBA_URL" in result.err


@pytest.mark.parametrize(("version", "is_used"), [("3.25.1", False), ("4.3.9", False), ("4.4.0", True), ("4.10", True)])
def test_a_tool_on_path_is_used_only_if_it_is_new_enough(sh, machine, version, is_used):
    sh.write("system/cmake", f"#!/bin/sh\necho cmake version {version}\n").chmod(0o755)
    output = sh.out(f"PATH=$PWD/system:$PATH {WITH_TOOLS} cmake -- cmake", env=machine)
    assert output == (f"cmake version {version}\n" if is_used else "installed cmake\n")


@pytest.mark.parametrize(("version", "is_used"), [("17.0.15", False), ("25", True), ("26.0.1", True)])
def test_java_home_is_used_only_if_it_is_new_enough(sh, machine, version, is_used):
    sh.write("jdk/bin/javac", "").chmod(0o755)
    java_home = str(sh.write("jdk/release", f'JAVA_VERSION="{version}"\n').parent)
    output = sh.out(f"{WITH_TOOLS} java -- printenv JAVA_HOME", env=machine | {"JAVA_HOME": java_home})
    assert (output.strip() == java_home) == is_used
