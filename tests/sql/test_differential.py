"""Seeded random queries give the same rows on hiveless as on DuckDB."""

import pytest

from support.random_queries import QueryGenerator
from support.sql_scripts import LOW_MEMORY_OPTIONS, connect_duckdb, run_as_pipes, run_on_duckdb, run_on_hiveless
from support.tables import SEEDS

QUERIES_PER_SEED = 60
# A pipe repeats the outer query for each correlated subquery, so larger queries start hundreds of processes.
MAX_PIPE_SELECTS = 4


def compute_expected_rows(definitions, queries):
    """Omits the queries that DuckDB rejects, such as those with a correlated subquery in an outer join's condition."""
    expected_rows = {}
    connection = None
    for query in queries:
        if connection is None:
            connection = connect_duckdb().execute(";".join(definitions))
        outcome = run_on_duckdb(connection, query)
        if outcome.error is None:
            expected_rows[query] = sorted(outcome.rows)
        else:
            connection = None  # an internal error invalidates the database
    return expected_rows


@pytest.mark.parametrize("mode", ["process", "pipes"])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_queries_equal_duckdb(sh, seed, mode):
    generator = QueryGenerator(seed)
    definitions = generator.make_tables()
    expected_rows = compute_expected_rows(definitions, [generator.make_statement() for _ in range(QUERIES_PER_SEED)])
    assert len(expected_rows) > QUERIES_PER_SEED * 3 // 4

    if mode == "pipes":
        expected_rows = {
            query: rows for query, rows in expected_rows.items() if query.count("select") <= MAX_PIPE_SELECTS
        }
        assert expected_rows
    statements = [*definitions, *expected_rows]
    if mode == "pipes":
        actual = run_as_pipes(sh, statements, expected_rows)
    else:
        actual = run_on_hiveless(sh, statements, LOW_MEMORY_OPTIONS if seed % 2 else "")
    mismatches = [
        f"{query};\n  expected {rows}\n  actual   {outcome.error or sorted(outcome.rows)}"
        for (query, rows), outcome in zip(expected_rows.items(), actual[len(definitions) :], strict=True)
        if outcome.error or sorted(outcome.rows) != rows
    ]
    if mismatches:
        pytest.fail("\n".join([*definitions, *sorted(mismatches, key=len)]), pytrace=False)
