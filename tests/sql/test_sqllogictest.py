"""Runs the .test files of this directory."""

from pathlib import Path

import pytest

from support.sql_scripts import LOW_MEMORY_OPTIONS, connect_duckdb, run_as_pipes, run_on_duckdb, run_on_hiveless
from support.sqllogictest import read_records

TEST_FILES = sorted(Path(__file__).parent.glob("*.test"))
for_each_file = pytest.mark.parametrize("path", TEST_FILES, ids=lambda path: path.stem)


def assert_outcomes(records, outcomes):
    mismatches = [record.find_mismatch(outcome) for record, outcome in zip(records, outcomes, strict=True)]
    if any(mismatches):
        pytest.fail("\n".join(filter(None, mismatches)), pytrace=False)


@for_each_file
@pytest.mark.parametrize("options", ["", LOW_MEMORY_OPTIONS], ids=["default", "low_memory"])
def test_hiveless_gives_the_expected_rows(sh, path, options):
    records = read_records(path)
    assert_outcomes(records, run_on_hiveless(sh, [record.sql for record in records], options))


@for_each_file
def test_printed_pipes_give_the_expected_rows(sh, path):
    records = read_records(path)
    queries = {record.sql for record in records if record.is_query}
    assert_outcomes(records, run_as_pipes(sh, [record.sql for record in records], queries))


@for_each_file
def test_the_expected_rows_are_those_of_duckdb(path):
    records = [record for record in read_records(path) if not record.expects_error]
    records = [record for record in records if "duckdb" not in record.skipped_engines]
    with connect_duckdb() as connection:
        assert_outcomes(records, [run_on_duckdb(connection, record.sql) for record in records])
