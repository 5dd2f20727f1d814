"""Prints the launcher's man page or bash completion, made from its options. The argument is man or bash."""

import re
import sys
import textwrap

from .options import make_parser


def roff(text: str) -> str:
    """Hyphens and quotes stay ASCII, so that an example can be pasted into a shell."""
    return text.translate({ord("\\"): r"\e", ord("-"): r"\-", ord("'"): r"\(aq"})


def man_page() -> str:
    parser = make_parser()
    usage, summary, *sections = parser.format_help().split("\n\n")
    page = [
        '.TH hiveless\\-spark 1 "" hiveless "User Commands"',
        f".SH NAME\n{roff(parser.prog)} \\- {roff(' '.join(summary.split()))}",
        f".SH SYNOPSIS\n.nh\n.ad l\n{roff(' '.join(usage.split()[1:]))}",
    ]
    for section in sections:
        heading, _, body = section.partition(":\n")
        page.append(f".SH {heading.upper()}" if body else ".PP")
        page.append(f".nf\n{roff(textwrap.dedent(body or section).rstrip())}\n.fi")
    return "\n".join(page)


def bash_completion() -> str:
    names = dict.fromkeys(re.findall(r"(?:^  |, )(--?[\w-]+)", make_parser().format_help(), re.MULTILINE))
    return f"""\
# bash completion for hiveless-spark, generated from its options.
_hiveless_spark() {{
  local current=${{COMP_WORDS[COMP_CWORD]}}
  COMPREPLY=()
  [[ $current != -* ]] || mapfile -t COMPREPLY < <(compgen -W '{" ".join(names)}' -- "$current")
}}
complete -o default -F _hiveless_spark hiveless-spark"""


if __name__ == "__main__":
    print({"man": man_page, "bash": bash_completion}[sys.argv[1]]())
