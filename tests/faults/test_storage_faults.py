"""Files and disks that fail: a message, status 1, and the earlier result intact."""

import os
from random import Random

import pytest

from support.workloads import STATEFUL, TOOLS


def assert_failed(result, *words):
    assert result.status == 1, result.err
    for word in words:
        assert word in result.err


@pytest.mark.parametrize("tool", TOOLS)
def test_standard_output_on_a_full_disk(scene, tool):
    assert_failed(scene.run(f"{TOOLS[tool]} < $T > /dev/full"), "No space left")


def test_a_full_disk_is_noticed_on_the_last_few_bytes(scene):
    assert_failed(scene.run("csvgroup $T > /dev/full"), "No space left")


@pytest.fixture
def on_small_disk(scene):
    """Runs a command with a disk of 64 KB on small/, in a mount namespace of its own."""
    (scene.folder / "small").mkdir()
    mount = "mount -t tmpfs -o size=64k none small"
    if scene.run(f"unshare -rm {mount}").status != 0:
        pytest.skip("this machine allows no private mounts")
    return lambda command: scene.run(f'unshare -rm bash -c "{mount} && $COMMAND"', env={"COMMAND": command})


@pytest.mark.parametrize("name", ["kept.csv", "kept.csv.gz", "kept.csv.zst"])
def test_an_output_file_on_a_full_disk(on_small_disk, name):
    result = on_small_disk(
        f"echo earlier > small/{name}; csvcat $T -o small/{name}; s=$?; ls -A small; cat small/*; exit $s"
    )
    assert_failed(result, name, "No space left")
    assert result.out == f"{name}\nearlier\n"


@pytest.mark.parametrize("tool", STATEFUL)
def test_spilling_to_a_full_disk(on_small_disk, tool):
    result = on_small_disk(f"TMPDIR=$PWD/small {TOOLS[tool]} --memory 64K -o out/kept.csv < $T")
    assert_failed(result, "small", "No space left")


def test_spilling_to_a_folder_that_is_absent(scene):
    assert_failed(scene.run("TMPDIR=nowhere csvorder --by v --memory 64K -o out/kept.csv $T"), "nowhere")


def test_an_output_past_the_file_size_limit(scene):
    assert_failed(scene.run("ulimit -f 100; csvcat $T -o out/kept.csv"), "kept.csv", "File too large")


@pytest.mark.parametrize("locked", ["in/b.csv", "in/k=1", "out"])
def test_no_permission(scene, locked):
    for name in ("in/a.csv", "in/b.csv") if locked != "in/k=1" else ("in/k=0/a.csv", "in/k=1/a.csv"):
        scene.write(name, "n\n1\n")
    as_plain_user = "setpriv --bounding-set -dac_override,-dac_read_search" if os.geteuid() == 0 else ""
    result = scene.run(
        f"chmod 0 {locked}; {as_plain_user} csvcat in -o out/kept.csv; s=$?; chmod 700 {locked}; exit $s"
    )
    assert_failed(result, locked, "Permission denied")


def test_a_broken_link_in_a_folder_is_not_skipped(scene):
    scene.write("in/a.csv", "n\n1\n")
    assert_failed(scene.run("ln -s gone in/b.csv; csvcat in -o out/kept.csv"), "b.csv")


@pytest.mark.parametrize("compressor", ["gzip", "bzip2", "xz", "zstd"])
@pytest.mark.parametrize("damage", ["cut", "last byte cut", "changed", "junk appended"])
def test_a_damaged_archive(scene, compressor, damage):
    scene.out(f"head -5000 $T | {compressor} > whole")
    archive = (scene.folder / "whole").read_bytes()
    place = Random(compressor).randrange(len(archive) // 4, len(archive) - 20)
    damaged = {
        "cut": archive[:place],
        "last byte cut": archive[:-1],
        "changed": archive[:place] + bytes([archive[place] ^ 0x55]) + archive[place + 1 :],
        "junk appended": archive + b"1,more,rows,1\n",
    }
    scene.write("damaged.csv", damaged[damage])
    # Leniently, or garbled rows might stop the tool before the archive's own check does.
    assert_failed(scene.run("csvgroup --lenient damaged.csv -o out/kept.csv"), "damaged.csv")


@pytest.mark.parametrize("compressor", ["gzip -1", "zstd -1"])
def test_an_archive_large_enough_for_a_thread_of_its_own(scene, compressor):
    random = Random(1)
    scene.write("in.csv", "n\n" + "".join(f"{random.getrandbits(128)}\n" for _ in range(100_000)))
    scene.out(f"{compressor} < in.csv > whole; csvcat -j 2 whole | cmp - in.csv; head -c -9 whole > cut.csv")
    assert scene.out("csvcat -j 2 -n 1 whole") == scene.out("head -2 in.csv")
    assert_failed(scene.run("csvgroup -j 2 cut.csv -o out/kept.csv"), "cut.csv")


@pytest.mark.parametrize("rows_left", [0, 150_000])
def test_a_file_that_shrinks_while_it_is_read(scene, rows_left):
    scene.write("in.csv", "n\n" + f"{'7' * 49}\n" * 200_000)
    # Until its output is read on, the tool can be no further than a pipe's worth into the file.
    shrink = f"head -c 1; truncate -s {2 + 50 * rows_left} in.csv; cat"
    assert_failed(scene.run(f"csvcat -j 2 in.csv | ({shrink}) > /dev/null"), "in.csv")
