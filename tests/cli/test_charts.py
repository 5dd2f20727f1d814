"""What csvplot and csvreport draw, read back from their markup."""

import base64
import csv
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"
SPECIAL_TEXTS = [
    "<script>alert(1)</script>",
    "</text><a href='x'>",
    "&#x3c;b&#x3e; &amp;",
    "`touch ran`",
    '"; system("touch ran"); "',
    "'.system('touch ran').'",
    "x\n!touch ran",
    "~0~~ @m a_b^c {/x} \\",
    "]]> -->",
    "北京市",
]


def format_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def parse_texts(svg):
    return ["".join(node.itertext()).strip() for node in ElementTree.fromstring(svg).iter(SVG + "text")]


def parse_boxes(svg):
    """The filled shapes, as (left, width, height, colour)."""
    for polygon in ElementTree.fromstring(svg).iter(SVG + "polygon"):
        xs, ys = zip(*(map(float, point.split(",")) for point in polygon.get("points").split()), strict=True)
        yield min(xs), max(xs) - min(xs), max(ys) - min(ys), polygon.get("fill")


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href", "xlink:href") and value[0] != "#"]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("kind", ["bar", "line", "heatmap"])
def test_cells_stay_text(sh, kind):
    rows = [("x", "s", "v"), *((cell, cell, n) for n, cell in enumerate(SPECIAL_TEXTS))]
    svg = sh.out(f'csvplot {kind} -x x -y v --series s --title "$TITLE"', format_csv(rows), {"TITLE": "<i>`touch ran`"})
    assert {*SPECIAL_TEXTS, "<i>`touch ran`"} <= set(parse_texts(svg))
    assert not Page(svg).tags & {"script", "a", "b", "i"}
    assert not (sh.folder / "ran").exists()


def test_control_characters_and_bad_bytes_leave_the_drawing_well_formed(sh):
    assert "a\ufffdb\ufffd" in parse_texts(sh.out("csvplot bar --lenient -d , -x k -y v", b"k,v\na\x02b\xff,1\n"))


def test_bars_start_at_zero_and_keep_their_order(sh):
    svg = sh.out("csvplot bar -x k -y v", "k,v\nc,100\na,\nb,50\nd,-25\n")
    heights = [height for _, _, height, _ in sorted(parse_boxes(svg))]
    assert [height / heights[0] for height in heights] == pytest.approx([1, 0.5, 0.25], abs=0.01)
    assert [text for text in parse_texts(svg) if text in "abcd"] == ["c", "a", "b", "d"]


def test_bars_with_long_names_are_horizontal(sh):
    svg = sh.out("csvplot bar -x k -y v", format_csv([("k", "v"), *((f"很长很长的名字{n}", n) for n in range(1, 11))]))
    widths = [width for _, width, _, _ in parse_boxes(svg)]
    assert [width / widths[0] for width in widths] == pytest.approx(range(1, 11), abs=0.05)


@pytest.mark.parametrize("x_values", [("10", "1", "2"), ("2015-01-09", "2014/12/31", "20150101")])
def test_a_line_puts_numbers_and_dates_to_scale(sh, x_values):
    svg = sh.out("csvplot line -x x -y v", format_csv([("x", "v"), *zip(x_values, (3, 1, 2), strict=True)]))
    first, second, third = map(float, re.findall(r"<use xlink:href='#gpPt6' transform='translate\(([\d.]+),", svg))
    assert (second - first) / (third - first) == pytest.approx(1 / 9, abs=0.01)


def test_a_heat_map_colours_by_value_and_leaves_gaps(sh):
    svg = sh.out("csvplot heatmap -x m --series p -y t", "m,p,t\n10,甲,5\n9,甲,0\n9,乙,5\n10,乙,\n")
    cells = [box for box in parse_boxes(svg) if box[1] > 100]
    assert len(cells) == 3
    assert cells[0][3] != cells[1][3] == cells[2][3]
    assert [text for text in parse_texts(svg) if text in ("9", "10")] == ["9", "10"]


@pytest.mark.parametrize("kind", ["bar", "line", "heatmap"])
@pytest.mark.parametrize("value", ["0", "-3", "1e100", "1e-100"])
def test_one_value_is_enough(sh, kind, value):
    assert "only" in parse_texts(sh.out(f"csvplot {kind} -x k -y v --series s", f"k,s,v\n1,only,{value}\n"))


def test_a_page_is_self_contained(sh):
    sh.out("csvplot line -x k -y a,b --title 气温 -o c.html", "k,a,b\n1,2,3\n2,3,4\n")
    page = Page(sh.read("c.html"))
    assert {"html", "svg"} <= page.tags
    assert {"气温", "a", "b"} <= set(page.texts)
    assert not page.links


def test_a_report_shows_cells_as_text_and_counts_the_rows_left_out(sh):
    sh.write("t.csv", format_csv([("<u>",), *((cell,) for cell in [*SPECIAL_TEXTS, "unseen"])]))
    page = Page(sh.out(f"csvreport -n {len(SPECIAL_TEXTS)} 'heading:<b>' 'text:a:<i>' t.csv"))
    assert {*SPECIAL_TEXTS, "<u>", "<b>", "a:<i>", "The first 10 of 11 rows."} <= set(page.texts)
    assert "unseen" not in page.texts
    assert not page.tags & {"script", "a", "b", "i", "u"}


def test_times_of_one_day_are_labelled_without_a_date(sh):
    assert "10:00" in parse_texts(sh.out("csvplot line -x t -y v", "t,v\n09:30:00,1\n15:00:00,2\n"))


def describe_elements(svg):
    return [
        (node.tag.removeprefix(SVG), {name.rpartition("}")[2]: value for name, value in node.items()}, node.text)
        for node in ElementTree.fromstring(svg).iter()
    ]


@pytest.mark.parametrize("kind", ["bar", "line", "heatmap"])
def test_a_report_keeps_all_of_a_chart(sh, kind):
    rows = [("x", "s", "v"), *((cell, cell, n) for n, cell in enumerate(SPECIAL_TEXTS))]
    sh.out(f"csvplot {kind} -x x -y v --series s -o c.svg", format_csv(rows))
    result = sh.run("csvreport c.svg")
    assert (result.status, result.err) == (0, "")
    assert describe_elements(re.search(r"(?s)<svg.*</svg>", result.out)[0]) == describe_elements(sh.read("c.svg"))


def make_svg(content, attributes=""):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink"'
    return f"<svg {namespaces} {attributes}><text>kept</text>{content}</svg>"


@pytest.mark.parametrize(
    "svg",
    [
        make_svg("<script>ACTIVE</script>"),
        make_svg("", 'onload="ACTIVE"'),
        make_svg("") + '<meta http-equiv="refresh" content="0;url=ACTIVE">',
        make_svg('<meta http-equiv="refresh" content="0;url=ACTIVE"/>'),
        make_svg('<foreignObject><iframe xmlns="http://www.w3.org/1999/xhtml" src="ACTIVE"/></foreignObject>'),
        make_svg('<h:a xmlns:h="http://www.w3.org/1999/xhtml" href="ACTIVE"/>'),
        make_svg('<a l:href="javascript:ACTIVE"><rect/></a>'),
        make_svg('<use href="ACTIVE.svg#a"/><image l:href="data:image/svg+xml;ACTIVE"/>'),
        make_svg('<a><set attributeName="href" to="ACTIVE"/></a>'),
        make_svg('<desc><image href="data:image/png;ACTIVE"/></desc>'),
        make_svg('<rect fill="URL( ACTIVE )" style="cursor: \\75rl(ACTIVE)"/>'),
        '<!DOCTYPE svg [<!ENTITY e "<script>ACTIVE</script>">]>' + make_svg("&e;"),
    ],
)
def test_a_report_removes_active_content(sh, svg):
    sh.write("x.svg", svg)
    result = sh.run("csvreport x.svg")
    assert result.status == 0 and "removed" in result.err
    assert "ACTIVE" not in result.out and "kept" in Page(result.out).texts


def test_comments_and_entities_bring_no_markup_or_file_into_a_report(sh):
    sh.write("private.txt", "PRIVATE")
    content = "<!--><script>a</script>--><?p ><script>b</script>?><title><![CDATA[</title><script>]]></title>&file;"
    sh.write("x.svg", '<!DOCTYPE svg [<!ENTITY file SYSTEM "private.txt">]>' + make_svg(content))
    page = sh.out("csvreport x.svg")
    assert "<script" not in page and "PRIVATE" not in page


def test_a_style_sheet_applies_only_to_its_drawing(sh):
    sh.write("x.svg", make_svg("<style>text > *, td { display: none }</style><script>ACTIVE</script>"))
    page = Page(sh.run("csvreport x.svg").out)
    assert "svg" not in page.tags
    image = base64.b64decode(page.links[0].removeprefix("data:image/svg+xml;base64,"))
    assert [(tag, text) for tag, _, text in describe_elements(image)] == [
        ("svg", None),
        ("text", "kept"),
        ("style", "text > *, td { display: none }"),
    ]


@pytest.mark.parametrize("svg", ["", "<svg><g></svg>", "<html><svg/></html>", "<svg onload=x>"])
def test_a_report_rejects_malformed_svg(sh, svg):
    sh.write("x.svg", svg)
    result = sh.run("csvreport x.svg")
    assert (result.status, result.out) == (1, "") and "x.svg" in result.err and "not an SVG" in result.err
