"""The manual's examples give the output that it shows, and its links lead somewhere."""

import re

import pytest
from examples import ROOT, pages_with_examples, with_real_output


@pytest.mark.parametrize("page", pages_with_examples(), ids=lambda page: page.name)
def test_examples_give_the_output_shown(page):
    text = page.read_text(encoding="utf-8")
    assert with_real_output(text) == text


def test_links_lead_to_files():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+\.md)", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
