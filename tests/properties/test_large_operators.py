"""Inputs that are large enough to reach the operators' caches, batches and blocks, against plain Python."""

import csv
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest

RESOURCE_OPTIONS = ["-j 1", "-j 3", "-j 2 --memory 16M"]


@pytest.mark.parametrize("options", RESOURCE_OPTIONS)
@pytest.mark.parametrize(("frequent_share", "is_sorted"), [(0.1, False), (0.7, False), (0.7, True)])
def test_groups_of_frequent_and_rare_keys(sh, options, frequent_share, is_sorted):
    """Some frequent keys share their first 16 bytes, and others differ only in length."""
    random = Random(1)
    frequent_keys = ["k" * size for size in range(1, 20)] + [f"0123456789abcdef{digit}" for digit in range(3)]
    keys = [
        random.choice(frequent_keys) if random.random() < frequent_share else f"r{random.randrange(200_000)}"
        for _ in range(800_000)
    ]
    if is_sorted:
        keys.sort()
    sh.write("t.csv", "key,id\n" + "".join(f"{key},{index}\n" for index, key in enumerate(keys)))
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    expected = [f"{key},{len(ids)},{sum(ids)},{ids[0]},{len({n % 3 for n in ids})}" for key, ids in groups.items()]
    aggregates = "count(*) as n, sum(id) as total, min(id) as lowest, count(distinct id % 3) as residues"
    assert sh.out(f"csvgroup -g key -a '{aggregates}' {options} t.csv").splitlines()[1:] == expected


@pytest.mark.parametrize("options", RESOURCE_OPTIONS)
def test_exploded_maps_have_their_positions_across_batches(sh, options):
    random = Random(2)
    sizes = [random.choice([0, 0, 1, 2, 9, 30]) for _ in range(3000)] + [5000, 0, 2048, 1]
    lines = [
        f"{row}\t" + "&".join(f"k{index}:{row + index}" for index in range(size)) for row, size in enumerate(sizes)
    ]
    sh.write("t.tsv", "id\tpairs\n" + "".join(f"{line}\n" for line in lines))
    entries = [(row, index) for row, size in enumerate(sizes) for index in range(size) or [None]]

    def explode(call: str, columns: str) -> list[str]:
        query = f"select id, {columns} from 't.tsv' lateral view outer {call} e as {columns}"
        return sh.out(f'hiveless {options} -e "{query}"').splitlines()

    pairs = "if(pairs = '', null, pairs)"
    assert explode(f"explode(str_to_map({pairs}, '&', ':'))", "k, v") == [
        f"{row}\tNULL\tNULL" if index is None else f"{row}\tk{index}\t{row + index}" for row, index in entries
    ]
    assert explode(f"posexplode(split({pairs}, '&'))", "p, v") == [
        f"{row}\tNULL\tNULL" if index is None else f"{row}\t{index}\tk{index}:{row + index}" for row, index in entries
    ]


@pytest.mark.parametrize("options", RESOURCE_OPTIONS)
def test_moving_sums_are_exact_where_scales_and_magnitudes_change(sh, options):
    random = Random(3)
    segments = [(0, 1000), (2, 10**6), (0, 2**40), (0, 2**62), (17, 1000), (0, 1000)]
    values = [
        None if random.random() < 0.3 else Decimal(random.randint(-limit, limit)).scaleb(-scale)
        for scale, limit in segments
        for _ in range(9000)
    ]
    sh.write("t.csv", "id,v\n" + "".join(f"{i},{'' if v is None else f'{v:f}'}\n" for i, v in enumerate(values)))
    window = "over (order by id rows between 3 preceding and 1 following)"
    output = sh.out(f"csvwindow -a 'sum(v) {window} as total, avg(v) {window} as mean' -s total,mean {options} t.csv")
    rows = list(csv.reader(output.splitlines()[1:]))
    assert len(rows) == len(values)
    for index, (total, mean) in enumerate(rows):
        frame = [Fraction(value) for value in values[max(index - 3, 0) : index + 2] if value is not None]
        if frame:
            assert (Fraction(total), float(mean)) == (sum(frame), float(sum(frame) / len(frame))), index
        else:
            assert (total, mean) == ("", ""), index
