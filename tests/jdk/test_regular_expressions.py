"""Regular expressions give the answers of java.util.regex."""

# ruff: noqa: SIM905

import random

SUBJECTS = [
    "",
    "abcde",
    "aab ABC a_b 12.5%",
    "id=42&name=Éva",
    "北京市 2022年，ok！",
    "one\ntwo\r\nthree\n",
    "end\r\n",
    "a\u2028b\u0085",
    "tab\tvt\x0bnbsp\u00a0",
    "e\u0301t\u00e9 \u017f K\u212a ٣",
    "[a-z]^\\$&&{x}",
    "abab, cdcd",
]
PATTERNS = r"""
[a-z&&[^aeiou]] [[a-z][0-9]] [^a-c[x-z]] [^[^a]] [a-z&&b-d&&[^c]] []a] [^]a] [a-] [a\-z] [\w-.] [\w&&\D] [[:alpha:]]
[&a] [\Q^]\E] \Q[a-z]^\E \Qa\E+ \Q.5 \p{Punct} \P{Alpha}+ \p{Lower} (?i)\p{Lu} \pL+ \p{IsHan}+ \p{sc=Latin}
\p{InCJKUnifiedIdeographs} \p{IsAlphabetic} \p{IsPunctuation} \p{javaWhitespace} \p{javaLowerCase} [\p{L}&&[^\p{IsHan}]]
\p{Space} \p{XDigit}{2} \p{Cntrl} \p{Graph}+ (?U)\p{Alpha}+ (?U)\w+ (?U)\d (?U)\s (?U)\b. \h \H+ \v \V+ \R \s \S+ \W
. (?s). (?d). .$ $ \Z \z ^ (?m)^ (?m)$ (?md)$ (?md)^. (?d)\Z \b \B \b\w+\b \x41 \x{5317} \0101 \u5317 \cI \t \e
(?i)abc (?i)é (?iu)é (?iu)[à-ÿ] (?iu)k (?i)[^a-c] (?iu)s a(?i)b|c (a(?i)a)b (?i:a)b (?-i)a (?x)a\#?b#c
(?<=a)b (?<!a)b a(?=b) a(?!b) (?<=a|bc). (?<=(?:a|bc)d?). (?<=\d{1,3})\D (?<=(a|bc)). (?<=^|,). (?<=\G..) \G\w
(..)\1 (?<x>.)\k<x> (?i)(a).*\1 (a)|\2 (a)\11 a++b a*+a (?>a|ab)c a{2} a{1,}? a{2}{3} a{0,1001} (a|ab)(c|bcd)?
(a*)* (a*)+b (|a)+ (a|b)*? (a)|b ()a \X ] } \& \，
""".split()
ATOMS = r"a b c A é 北 . \d \w \W \s [ab] [^a] [a-c&&[^b]] \p{L} \p{Punct} \R".split()
ASSERTIONS = r"^ $ \b \B \A \Z \z (?i) (?m) (?s) (?iu) (?U) (?<=a) (?<![a-c]{1,2})".split()


def make_pattern(rng, depth):
    items = []
    for _ in range(rng.randint(1, 3)):
        choice = rng.random()
        if choice < 0.2:
            items.append(rng.choice(ASSERTIONS))
            continue
        item = rng.choice(ATOMS)
        if choice < 0.5 and depth > 0:
            alternatives = "|".join(make_pattern(rng, depth - 1) for _ in range(rng.randint(1, 2)))
            item = rng.choice(["(", "(?:", "(?:", "(?=", "(?!", "(?>"]) + alternatives + ")"
        # Java does not backtrack into a repeated \R.
        if r"\R" not in item and rng.random() < 0.4:
            item += rng.choice(["?", "*", "+", "{2}", "{1,2}"]) + rng.choice(["", "", "?", "+"])
        items.append(item)
    return "".join(items)


def check_replacements(ask_java, evaluate, cases):
    actual = evaluate(["regexp_replace(a, b, c)", "if(a rlike b, 'true', 'false')"], cases)
    answers = ask_java([request for case in cases for request in [("replace", *case), ("find", *case[:2])]])
    expected = [answers[index : index + 2] for index in range(0, len(answers), 2)]
    assert [(case, ours, java) for case, ours, java in zip(cases, actual, expected, strict=True) if ours != java] == []


def test_each_construct(ask_java, evaluate):
    check_replacements(ask_java, evaluate, [(text, pattern, "<$0>") for pattern in PATTERNS for text in SUBJECTS])


def test_groups_and_supplementary_characters(ask_java, evaluate):
    cases = [
        ("2022-03-01", r"(?<year>\d+)-(?<month>\d+)", r"${month}/${year}\$$12"),
        ("x😀y🌍", r"\ud83d\ude00", "!"),
        ("x😀y🌍", r"[\ud83c\udc00-\ud83c\udfff]|[\ud800-\udfff]", "!"),
        ("x😀y🌍", r"[^\u0000-\uFFFF]", "!"),
        ("x😀y🌍", r"\p{IsEmoji_Presentation}", "!"),
        ("ab", "(a)|(b)", "[$1|$2]"),
        ("aab", "(a*)*", "[$1]"),
        ("a" * 40, "(a)" * 40, "$40$4"),
    ]
    check_replacements(ask_java, evaluate, cases)


def test_random_patterns(ask_java, evaluate):
    rng = random.Random(9)
    patterns = [make_pattern(rng, 2) for _ in range(600)]
    cases = [
        ("".join(rng.choices("aaabbcA1 .é北\n\r", k=rng.randint(0, 8))), pattern, "<$0>")
        for pattern in patterns
        for _ in range(6)
    ]
    check_replacements(ask_java, evaluate, cases)
