"""Each workflow, written in HiveQL, gives on the dirty sample what its pipeline gives."""

import csv
import shutil
from string import Template

import pytest

from support.shell import BIN, ROOT
from workflows.results import differences

SCRIPTS = sorted((ROOT / "pipelines").glob("*.hql"))
INPUT_FILES = {
    "china_all": "weather/china_all.csv",
    "stn_city": "weather/China_stn_city.csv",
    "sogou": "sogou/sogou.utf8",
    "cars": "cars/car.txt",
    "bigdata_user": "taobao/user_table.txt",
    "reverse_repurchase": "repo/total.csv",
    "json_lines": "weibo/weibo.json",
}
# The results that are tables in Hive's own layout, by workflow and table.
STORED_RESULTS = {
    "sogou": {"sogou_ext": "sogou_ext.txt", "sogou_partition": "sogou_partition"},
    "repo": {"t_reverse_repurchase": "t_reverse_repurchase"},
}


def test_every_workflow_has_its_hiveql():
    assert [script.stem for script in SCRIPTS] == sorted(path.name for path in (ROOT / "data/expected").iterdir())


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_pipeline_gives_what_hive_gives(script, hive, sh):
    workflow = script.stem
    by_hive = sh.folder / "hive"
    by_hive.mkdir()
    for table, file in INPUT_FILES.items():
        sh.write(f"inputs/{table}/data", (ROOT / "data/sample" / file).read_bytes())
    warehouse = sh.folder / "warehouse"
    hive.run(f"CREATE DATABASE {workflow} LOCATION 'file:{warehouse}'")
    hive.run(f"USE {workflow}")
    variables = {"tables": ROOT / "pipelines/tables", "inputs": sh.folder / "inputs", "year": 2022}
    results = hive.run_script(Template(script.read_text(encoding="utf-8")).safe_substitute(variables))
    for table, name in STORED_RESULTS.get(workflow, {}).items():
        shutil.copytree(warehouse / table, by_hive / name)
    sh.out(f'make -f "$ROOT/Makefile.pipelines" {workflow} OUT=out BIN="$BIN"', env={"BIN": str(BIN), "MAKEFLAGS": ""})
    ours = sh.folder / "out" / workflow

    for name, result in results.items():
        # Hive puts names in lower case.
        header = (ours / name).read_text(encoding="utf-8").partition("\n")[0].split(",")
        assert [column.lower() for column in header] == result.names
        with (by_hive / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *result.rows])

    tables = {path.name for path in (ROOT / "data/expected" / workflow).iterdir()}
    assert {path.name for path in by_hive.iterdir()} == tables
    assert differences(by_hive, ours) == []
