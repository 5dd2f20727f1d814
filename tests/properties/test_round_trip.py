"""What a tool writes, the next one reads back the same."""

import csv
import io
import json
from random import Random

import pytest

from support.shell import REAL_DATA
from support.tables import (
    AWKWARD_PIECES,
    BREAKING_PIECES,
    SEEDS,
    assert_same,
    awkward_text,
    settings,
    to_csv,
    to_untidy_csv,
)

ALL_PIECES = AWKWARD_PIECES + BREAKING_PIECES


def random_table(random, pieces, width=None):
    width = width or random.choice([1, 2, 3, 9, 70])
    header = [f"{awkward_text(random, pieces)}c{column}" for column in range(width)]
    return [header] + [[awkward_text(random, pieces) for _ in header] for _ in range(1200 // width)]


def records(jsonl):
    return [list(json.loads(line).items()) for line in jsonl.split("\n")[:-1]]


def expected_records(table):
    return [
        [(name, None if cell == "\\N" else cell) for name, cell in zip(table[0], row, strict=True)] for row in table[1:]
    ]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("separator", ",;|")
def test_any_spelling_of_a_table_reads_as_that_table(sh, separator, seed):
    random = Random(f"{separator}{seed}")
    table = random_table(random, ALL_PIECES, width=random.choice([2, 3, 9, 70]))
    sh.write("t.csv", to_untidy_csv(table, random, separator))
    for options, env in settings(random):
        for command in (f"csvcat --to csv {options} t.csv", f"cat t.csv | csvcat --to csv {options}"):
            assert_same(sh.out(command, env=env), to_csv(table), f"{env} {command}")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("output", ["--to csv", "-D ';'", "-D '|'", "--to tsv", "-D '\\001'"])
def test_each_format_with_a_header_reads_back_with_no_option(sh, output, seed):
    random = Random(output + str(seed))
    has_quoting = output in ("--to csv", "-D ';'", "-D '|'")
    table = random_table(random, ALL_PIECES if has_quoting else AWKWARD_PIECES, width=[1, 2, 9, 70][seed % 4])
    options, env = random.choice(settings(random))
    read_back = sh.out(f"csvcat {output} {options} | csvcat --to csv {options}", to_csv(table), env)
    assert_same(read_back, to_csv(table))


@pytest.mark.parametrize("seed", SEEDS)
def test_json_lines_hold_every_cell(sh, seed):
    table = random_table(Random(seed), [*ALL_PIECES, "\x1f", "\x7f", "\u2028"])
    assert records(sh.out("tee t.csv | csvcat --to jsonl", to_csv(table))) == expected_records(table)
    assert records(sh.out("csvcat --to jsonl t.csv | jsonfields --to jsonl")) == expected_records(table)


@pytest.mark.parametrize("seed", SEEDS)
def test_hive_text_reads_back_under_a_schema(sh, seed):
    table = random_table(Random(seed), [*AWKWARD_PIECES, "\t"], width=3)
    table[0] = ["a", "b", "c"]
    sh.write("t.hql", "create table t (a string, b string, c string)")
    read_back = sh.out("csvcat --to hive | csvcat --schema t.hql --to jsonl", to_csv(table))
    assert records(read_back) == expected_records([[cell or "\\N" for cell in row] for row in table])


@pytest.mark.parametrize("seed", SEEDS)
def test_excel_output_reads_back_where_no_cell_could_be_a_formula(sh, seed):
    table = random_table(Random(seed), ["a", "天", ",", ";", '"', "b\n", "\\"])
    assert records(sh.out("csvcat --to excel | csvcat --to jsonl", to_csv(table))) == expected_records(table)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("separator", ",;\t")
def test_excel_output_has_no_formula_under_any_separator(sh, seed, separator):
    table = random_table(Random(seed), ["a", "=", "+", "-", "@", ",", ";", "\t", '"', " ", "\n"])
    text = sh.out(f"csvcat --to excel -D '{separator}'", to_csv(table)).removeprefix("\ufeff")
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
        assert [cell for cell in cells if cell.lstrip(" ").startswith(tuple("=+-@"))] == []


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_compressed_output_reads_back(sh, extension):
    text = to_csv(random_table(Random(extension), ALL_PIECES))
    env = {"HIVELESS_CHUNK_BYTES": "500"}
    assert_same(sh.out(f"csvcat -o t.csv.{extension}; csvcat t.csv.{extension}", text, env), text)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_every_tool_passes_cells_through(sh, separator, seed):
    random = Random(f"{separator}{seed}")
    cells = random_table(random, AWKWARD_PIECES if separator == "\t" else ALL_PIECES, width=2)[1:]
    table = [["id", "a", "b"]] + [[str(number), *row] for number, row in enumerate(cells)]
    sh.write("t", sh.out(f"csvcat -D '{separator}'", to_csv(table)))
    pipe = """csvfilter 'id >= 0' t | extfields -a '1 as one' | csvorder --by 'id desc' | dedupe |
        csvtopn -n 9999 --by 'id asc' -s a,id | csvjoin -c id - t -s id,a,b --to csv"""
    assert_same(sh.out(pipe, env=random.choice(settings(random))[1]), to_csv(table))


SPECTRUM = REAL_DATA / "csv-spectrum"


@pytest.mark.skipif(not SPECTRUM.is_dir(), reason="csv-spectrum is not beside the checkout")
def test_csv_spectrum(sh):
    samples = sorted((SPECTRUM / "csvs").glob("*.csv"))
    assert samples
    for sample in samples:
        expected = json.loads((SPECTRUM / "json" / f"{sample.stem}.json").read_text(encoding="utf-8"))
        read = records(sh.out("csvcat --to jsonl", sample.read_bytes()))
        assert [{name: cell or "" for name, cell in record} for record in read] == expected, sample.name
