"""Fills in the words of a user's pipe that mean something else on an executor."""

import re
import shlex
from collections.abc import Mapping, Sequence

from .errors import UsageError

INPUT = "{}"
RIGHT = "{right}"

# One word of the shell, quotes included, so that a '{}' within an expression is left alone.
WORD = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\|&;()<>])+""", re.DOTALL)


# What follows {} where it is the first of csvjoin's two files: a word that is no option or redirection.
SECOND_FILE = re.compile(r"[ \t]+(?!\d*>)(-(?![^\s|;)])|<\(|[^-\s|&;()<>#])")
ENCODING_OPTION = re.compile(r"(-e|--encoding|--left-e|--left-encoding)(=.*)?")


def words_before_input(pipe: str) -> list[str]:
    """Those of the command that holds {}."""
    words: list[str] = []
    end = 0
    for match in WORD.finditer(pipe):
        if re.search(r"[|&;(\n]", pipe[end : match.start()]):
            words.clear()
        if match[0] == INPUT:
            break
        words.append(match[0])
        end = match.end()
    return words


def joins_input(pipe: str) -> bool:
    """Whether {} is a file of csvjoin, which takes one path for each side and has its own name for --range."""
    return "csvjoin" in words_before_input(pipe)


def decodes(pipe: str) -> bool:
    """Whether the pipe names an encoding: only UTF-8 can be read from the middle of a file."""
    return any(map(ENCODING_OPTION.fullmatch, WORD.findall(pipe)))


def require_map(pipe: str) -> None:
    require_placeholders(pipe, {INPUT})
    at = next(match for match in WORD.finditer(pipe) if match[0] == INPUT)
    if joins_input(pipe) and not SECOND_FILE.match(pipe, at.end()):
        raise UsageError(f"write csvjoin's files as {{}} and, next to it, the small table: {pipe}")


def require_placeholders(pipe: str, expected: set[str]) -> None:
    found = set(WORD.findall(pipe)) & {INPUT, RIGHT}
    if missing := expected - found:
        raise UsageError(f"write {min(missing)}, unquoted, where this pipe takes its input: {pipe}")
    if found - expected:
        raise UsageError(f"{RIGHT} is only for the --reduce of a job with --right-input: {pipe}")


def fill(pipe: str, placeholders: Mapping[str, Sequence[str]], shipped: Mapping[str, str]) -> str:
    """Replaces each placeholder by its arguments, and each shipped file's name by that of its copy."""

    def replace(match: re.Match[str]) -> str:
        word = match[0]
        if word in placeholders:
            return shlex.join(placeholders[word])
        text = "".join(shlex.split(word))
        if text in shipped:
            return shlex.quote(shipped[text])
        option, _, value = text.partition("=")
        if option.startswith("--") and value in shipped:
            return shlex.quote(f"{option}={shipped[value]}")
        return word

    return WORD.sub(replace, pipe)
