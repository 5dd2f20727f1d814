import pytest

from support.workloads import make_table


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    """2 MB: many chunks at the size set below, and more than a pipe holds."""
    return make_table(tmp_path_factory.mktemp("table") / "table.csv", 40_000)


@pytest.fixture
def scene(sh, table, monkeypatch):
    """A folder with an earlier result in out/kept.csv and an empty $TMPDIR, neither of which a fault may change."""
    kept = sh.write("out/kept.csv", "earlier\n")
    scratch = sh.folder / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("T", str(table))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("HIVELESS_CHUNK_BYTES", "16000")
    yield sh
    assert list(scratch.iterdir()) == []
    assert list(kept.parent.iterdir()) == [kept]
    assert kept.read_text() == "earlier\n"
