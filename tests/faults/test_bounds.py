"""Memory stays within its bounds, and input past a limit is refused before it costs much."""

import pytest

from support.workloads import STREAMING, TOOLS, make_table

pytestmark = pytest.mark.plain_build

ROWS = 1_600_000
MEASURED = "/usr/bin/time -q -f %M -o peak"
# Work that had become quadratic would need many times this.
CPU_CAP = "ulimit -t 20"


def peak_megabytes(sh):
    return int(sh.read("peak")) / 1024


@pytest.fixture(scope="session")
def large_table(tmp_path_factory):
    """80 MB."""
    path = make_table(tmp_path_factory.mktemp("large") / "table.csv", ROWS)
    yield path
    path.unlink()


@pytest.mark.parametrize("call", [*STREAMING.values(), "csvjoin -c v --left - <(echo v; seq 400)", "csvcat --to tsv"])
def test_streaming_stays_under_64_mb_even_behind_a_slow_reader(sh, large_table, call):
    assert sh.out(f"{MEASURED} {call} -j 2 < {large_table} | (sleep 0.3; wc -l)") == f"{ROWS + 1}\n"
    assert peak_megabytes(sh) < 64


def test_a_join_that_multiplies_rows_still_streams(sh):
    sh.write("t.csv", "k,v\n" + f"1,{'x' * 20}\n" * 2000)
    assert sh.out(f"{MEASURED} csvjoin -j 2 -c k t.csv t.csv | wc -l") == f"{2000 * 2000 + 1}\n"
    assert peak_megabytes(sh) < 64


@pytest.mark.parametrize(
    ("call", "rows"),
    [
        ("csvgroup -g k -a 'sum(v) as s'", ROWS),
        ("csvgroup -g hot -a 'count(distinct k) as n'", ROWS // 2 + 1),
        ("csvgroup -a 'count(distinct k) as n'", 1),
        ("csvgroup -a 'median(v), median(id), median(v + id), median(v - id), median(v * id), median(-v)'", 1),
        ("dedupe", ROWS),
        ("dedupe -k hot --keep last", ROWS // 2 + 1),
        ("csvjoin -c k $T", ROWS),
        ("csvjoin --on k=hot --right $T", ROWS),
        ("csvtopn -n 2 -g hot --by v", ROWS // 2 + 2),
        ("csvtopn -n 9999999 --by v", ROWS),
        ("csvorder --by hot", ROWS),
    ],
)
def test_spilling_stays_within_the_limit_plus_64_mb_and_changes_no_byte(sh, large_table, call, rows):
    env = {"T": str(large_table)}
    held = sh.out(f"{call} $T | cksum", env=env)
    spilled = sh.out(
        f"{MEASURED} {call} $T -j 2 --memory 8M > result; cksum < result; wc -l < result; rm result", env=env
    )
    assert spilled == f"{held}{rows + 1}\n"
    assert peak_megabytes(sh) < 8 + 64


@pytest.mark.parametrize("call", ["csvjoin --on k=hot --outer $T", "csvjoin -c k --anti <(head -9999 $T)", "dedupe"])
def test_parts_that_are_still_too_large_change_no_byte(sh, large_table, call):
    env = {"T": str(large_table)}
    assert sh.out(f"{call} $T --memory 1K | cksum", env=env) == sh.out(f"{call} $T | cksum", env=env)


@pytest.mark.parametrize("option", ["-d", "-v"])
def test_the_default_memory_limit_respects_ulimit(sh, large_table, option):
    assert sh.out(f"ulimit {option} 150000; dedupe -j 2 {large_table} | wc -l") == f"{ROWS + 1}\n"


@pytest.mark.parametrize("tool", TOOLS)
def test_a_row_of_20_mb(sh, tool):
    row = f'1,"{"天," * 5_000_000}",x,'
    sh.write("t.csv", f"id,k,hot,v\n{row}0\n")
    assert sh.out(f"{CPU_CAP}; cat t.csv | {TOOLS[tool]} | wc -c", env={"T": "t.csv"}) == f"{len(row.encode()) + 13}\n"


@pytest.mark.parametrize(
    "endless",
    [
        "tr '\\0' x < /dev/zero",
        "echo a,b; cat /dev/zero",
        "echo a,b; echo '1,\"'; yes",
        "(echo a,b; cat /dev/zero) | zstd",
    ],
)
def test_a_row_past_64_mb_is_refused(sh, endless):
    result = sh.run(f"{CPU_CAP}; {MEASURED} csvcat -j 2 --lenient < <({endless})")
    assert result.status == 1
    assert "64" in result.err
    assert peak_megabytes(sh) < 5 * 64


def wide_table(columns):
    return (
        ",".join(["id", "k", "hot", "v", *(f"c{n}" for n in range(columns - 4))])
        + "\n"
        + ",".join("1" * columns)
        + "\n"
    )


@pytest.mark.parametrize("call", [*TOOLS.values(), "csvcat --union $T -", "csvcat -s '!c7'", "csvgroup -g '!c7'"])
def test_100_000_columns(sh, call):
    sh.write("t.csv", wide_table(100_000))
    assert sh.out(f"{CPU_CAP}; {call} < t.csv | dedupe -s id,k,hot", env={"T": "t.csv"}) == "id,k,hot\n1,1,1\n"


@pytest.mark.parametrize("text", [wide_table(100_001), "a" + "," * 10_000_000], ids=["one more", "millions"])
def test_more_columns_are_refused(sh, text):
    sh.write("t.csv", text)
    result = sh.run(f"{CPU_CAP}; {MEASURED} csvcat t.csv")
    assert result.status == 1
    assert "100,000" in result.err
    assert peak_megabytes(sh) < 5 * 64


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("abs(", ")"), ("if(v>0,", ",0)")])
def test_nesting_in_expressions(sh, opening, closing):
    def nested(depth):
        return sh.run(f"{CPU_CAP}; extfields -a '{opening * depth}v{closing * depth} + 0 as v'", "v\n7\n")

    assert nested(990).out == "v\n7\n"
    refusal = nested(10_000)
    assert refusal.status == 2
    assert "1000" in refusal.err.replace(",", "")


def test_nesting_in_json(sh):
    def nested(depth):
        return sh.run(f"{CPU_CAP}; jsonfields -a '$.v as v'", f'{{"deep":{"[" * depth}{"]" * depth},"v":7}}\n')

    assert nested(990).out == "v\n7\n"
    assert nested(1_000_000).status == 1


COLLIDING = {
    "same ends": lambda n: f"{'a' * 40}{n:07}{'z' * 40}",
    "same low bits": lambda n: str(n << 40),
    "same sum of words": lambda n: f"{n:08}{10**8 - 1 - n:08}",
    "equal halves": lambda n: f"{n:08}" * 2,
    "same polynomial hash": lambda n: f"{n:019b}".replace("0", "Aa").replace("1", "BB"),
}


@pytest.mark.parametrize("pattern", COLLIDING)
def test_keys_that_weak_hashes_confuse(sh, pattern):
    sh.write("t.csv", "k\n" + "".join(f"{COLLIDING[pattern](n)}\n" for n in range(150_000)))
    pipe = "dedupe t.csv | csvjoin -c k - t.csv | csvgroup -g k | csvtopn -n 1 -g k --by count"
    assert sh.out(f"{CPU_CAP}; {pipe} | csvgroup -a 'count(distinct k) as n'") == "n\n150000\n"


def test_a_join_of_many_equally_named_columns_is_not_quadratic(sh):
    sh.write("wide.csv", ",".join(["a"] * 50_000) + "\n" + ",".join(["1"] * 50_000) + "\n")
    header, row = sh.out(f"{CPU_CAP}; csvjoin --cross wide.csv wide.csv").splitlines()
    assert header.endswith(",a50000,a50001")
    assert row == ",".join(["1"] * 100_000)
