"""Doubles print, and seeded random numbers follow each other, as in Java."""

import random


def test_doubles_and_floats_print_as_in_java(ask_java, evaluate):
    rng = random.Random(14)
    numbers = ["1e7", "9999999.5", "0.001", "0.00099", "-0.0", "4.9e-324", "1.4e-45", "1e23", "NaN", "-1e999"]
    numbers += [f"{rng.uniform(-9, 9):.{rng.randrange(17)}f}e{rng.randint(-30, 30)}" for _ in range(500)]
    expected = ask_java([(kind, number) for number in numbers for kind in ("double", "float")])
    actual = evaluate(["java_string(cast(a as double))", "java_string(cast(a as float))"], [(n,) for n in numbers])
    assert [text for row in actual for text in row] == expected


def test_seeded_random_numbers_are_javas(ask_java, sh):
    positions = [0, 1, 2, 999]
    expected = ask_java([("random", 3, position) for position in positions])
    values = sh.out("seq 1000 > n && extfields n --names n -a 'java_string(rand(3)) as r' -s r").split()[1:]
    assert [values[position] for position in positions] == expected


def test_seeded_random_numbers_do_not_repeat_or_depend_on_threads(sh):
    outputs = [sh.out(f"seq 200000 > n && extfields -j {count} --names n -a 'rand(3) as r' -s r n") for count in (1, 2)]
    assert outputs[0] == outputs[1]
    assert len(set(outputs[0].split()[1:])) == 200_000
