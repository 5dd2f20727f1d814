"""The generated pages of the manual."""

from reference_pages import pages

from support.shell import BIN, ROOT


def test_the_reference_pages_are_current():
    for name, text in pages(BIN).items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run: make -f Makefile.pipelines docs"
