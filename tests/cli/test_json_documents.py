"""jsonfields against Python's json module, on seeded random text, whole and damaged, in chunks of every size."""

import csv
import io
import json
import random

import pytest

PIECES = ['"', "\\", "\\\\", '\\"', ",", "[", "]", "{", "}", ":", " ", "\n", "天气", "😀", "x" * 70]
CHUNKS = ["1", "7", "64", "1000", "250000"]


def random_value(rng, depth=0):
    kind = rng.randrange(6 if depth < 3 else 4)
    if kind < 2:
        return "".join(rng.choices(PIECES, k=rng.randrange(5)))
    if kind < 4:
        return rng.choice([None, True, False, -12, 2.5, 10**30])
    items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return items if kind == 4 else dict(zip(rng.sample(PIECES, len(items)), items, strict=True))


def random_rows(rng, count):
    return [{"id": n, "unasked": random_value(rng), "v": random_value(rng)} for n in range(count)]


def cell(value):
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def table(text):
    return list(csv.reader(io.StringIO(text, newline="")))[1:]


LAYOUTS = {
    "lines": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "arrays-on-lines": lambda rows: "".join(json.dumps([row], ensure_ascii=False) + "\r\n" for row in rows),
    "pretty-array": lambda rows: json.dumps(rows, indent=1, ensure_ascii=False),
    "pretty-objects": lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows),
    "element-per-line": lambda rows: "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_cells_at_any_chunk_size(sh, layout):
    rows = random_rows(random.Random(layout), 120)
    sh.write("in.json", LAYOUTS[layout](rows))
    for size in CHUNKS:
        out = sh.out("jsonfields -j 3 -a '$.id, $.v' in.json", env={"HIVELESS_CHUNK_BYTES": size})
        assert table(out) == [[str(row["id"]), cell(row["v"])] for row in rows]


def damaged(rng, text):
    at = rng.randrange(1, len(text))
    return (
        text[:at] + rng.choice(["", "", '"', "\\", ",", "]", "}", "0", "e", "\t", ":"]) + text[at + rng.randrange(2) :]
    )


def is_json(text):
    try:
        json.loads(text)
    except json.JSONDecodeError:
        return False
    return True


def test_just_the_broken_lines_are_rejected(sh):
    rng = random.Random(1)
    lines = [json.dumps(row, ensure_ascii=False) for row in random_rows(rng, 3000)]
    lines[1:] = [damaged(rng, line) for line in lines[1:]]
    sh.write("in.json", "\n".join(lines))
    results = set()
    for size in CHUNKS[2:]:
        out = sh.out("jsonfields -a '$.id' --rejects r.csv in.json", env={"HIVELESS_CHUNK_BYTES": size})
        results.add((out, sh.read("r.csv")))
    assert len(results) == 1
    rejected = [int(row["line"]) for row in csv.DictReader(io.StringIO(sh.read("r.csv"), newline=""))]
    assert rejected == [number for number, line in enumerate(lines, 1) if not is_json(line)]
    assert len(table(out)) == len(lines) - len(rejected)


def test_a_damaged_document_fails_the_same_way_at_any_chunk_size(sh):
    rng = random.Random(2)
    for _ in range(40):
        text = damaged(rng, json.dumps(random_rows(rng, 4), indent=1, ensure_ascii=False))
        sh.write("in.json", text)
        runs = [sh.run("jsonfields -a '$.id' in.json", env={"HIVELESS_CHUNK_BYTES": size}) for size in ("3", "9999")]
        assert [run.status for run in runs] == [0 if is_json(text) else 1] * 2, text
        assert runs[0].err == runs[1].err, text


@pytest.mark.plain_build
def test_one_line_far_longer_than_a_row_may_be_needs_little_memory(sh):
    element = json.dumps({"id": 1, "text": 'a "quoted", [bracketed] {text}' * 10})
    array = f"printf '['; yes '{element},' | head -n 400000 | tr -d '\\n'; printf '{{\"id\":2}}]'"
    measured = "/usr/bin/time -f %M -o peak jsonfields -j 2 -a '$.id'"
    assert sh.out(f"{{ {array}; }} | {measured} | csvgroup -a 'sum(id) as s'") == "s\n400002\n"
    assert int(sh.read("peak")) < 64 * 1024
