"""The workflows with ENGINE=hiveql, and the weather course as its tutorial writes it."""

import csv
import gzip
import re

import pytest
from project import WORKFLOWS, Project

from support.shell import REAL_DATA

WEATHER_COURSE = REAL_DATA.parent / "tutorials" / "weather.txt"


@pytest.fixture
def project(sh):
    return Project(sh)


def list_results(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.glob("[!.]*/[!._]*"))


def test_the_scripts_give_the_expected_results_without_the_pipes(project):
    for program in project.bin.iterdir():
        if program.name != "hiveless":
            program.unlink()
    project.make("-j2", "ENGINE=hiveql")
    assert [line for workflow in WORKFLOWS for line in project.differences(workflow)] == []
    assert project.redone_by("ENGINE=hiveql") == set()


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "prepare_inputs", ["hiveless-generate --dir data --rows 3000 --seed 5", "truncate -s 0 data/*/*"]
)
def test_the_scripts_give_the_result_files_of_the_pipes(project, prepare_inputs):
    project.sh.out(prepare_inputs)
    project.make("-j2", "YEAR=2021", "ENGINE=hiveql")
    project.make("-j2", "YEAR=2021", "OUT=pipes")
    pipes = project.sh.folder / "pipes"
    project.sh.out("rm -rf pipes/*/_work")
    assert list_results(project.out) == list_results(pipes)
    assert [line for workflow in WORKFLOWS for line in project.differences(workflow, pipes)] == []


def test_a_changed_input_is_read_again_in_a_directory_with_any_name(project):
    directory = project.sh.folder / "it's; here"
    directory.mkdir()
    command = f'cd "{directory}" && make -f "$ROOT/Makefile.pipelines" repo ENGINE=hiveql BIN=../bin DATA=../data'
    for day in ("20130101", "20130102"):
        project.sh.write("data/repo/total.csv", gzip.compress(f"{day},093000,204001,1.5,10,1.6,20\n".encode()))
        project.sh.out(f"{command} repo-partitions", env={"MAKEFLAGS": ""})
        assert project.sh.out(f'csvcat -D , -s tradedate,bidpx1 "{directory}/out/repo/t_reverse_repurchase"') == (
            f"tradedate,bidpx1\n{day},1.5\n"
        )


@pytest.mark.skipif(
    not (REAL_DATA.is_dir() and WEATHER_COURSE.is_file()), reason="the weather course and its real readings are absent"
)
def test_the_weather_course_gives_the_published_values(sh):
    weather = REAL_DATA / "weather"
    readings = [
        ",".join([path.name[:5], *line.split()]) + "\n"
        for path in sorted((weather / "isd-lite").iterdir())
        for line in gzip.decompress(path.read_bytes()).decode().splitlines()
    ]
    sh.write("hdfs/china_all/part-r-00000", "".join(dict.fromkeys(readings)))
    sh.write("hdfs/china_stn/China_stn_city.csv", (weather / "China_stn_city.csv").read_bytes())
    statements = re.findall(r"(?m)^hive> ([^;]+;)", WEATHER_COURSE.read_text(encoding="utf-8"))
    assert len(statements) > 25
    sh.write("course.hql", "\n".join(statements))

    hiveless = "hiveless -S --warehouse warehouse --fs-root hdfs"
    sh.out(f"{hiveless} -f course.hql")
    rows = [
        line.split("\t") for line in sh.out(f"{hiveless} -e 'select * from china_all.province_temp_all'").splitlines()
    ]
    actual = {tuple(key): float(temperature) for *key, temperature in rows}
    with (weather / "published_province_temp_all.csv").open(encoding="utf-8") as file:
        published = list(csv.reader(file))[1:]
    assert len(published) == 9
    for *key, temperature in published:
        assert actual[tuple(key)] == pytest.approx(float(temperature), rel=0, abs=1e-9)
