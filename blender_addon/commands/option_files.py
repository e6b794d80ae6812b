"""`@FILE`, which stands for the options in that file."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path


def with_option_files(arguments: Sequence[str]) -> list[str]:
    """Each `@FILE` is replaced. A model or an option's value that only starts with @ stays as it is."""
    words: list[str] = []
    for place, word in enumerate(arguments):
        if word == "--":
            return [*words, *arguments[place:]]
        may_be_a_name = os.path.exists(word) or (place > 0 and arguments[place - 1].startswith("--"))
        if word.startswith("@") and (os.path.exists(word[1:]) or not may_be_a_name):
            words += _read(Path(word[1:]))
        else:
            words.append(word)
    return words


def _read(path: Path) -> list[str]:
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))  # PowerShell writes UTF-16.
        return [word for line in text.splitlines() for word in _split(line)]
    except OSError as error:
        raise ValueError(f"cannot read the options in {path}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"cannot read the options in {path}: {error}") from error


def _split(line: str) -> list[str]:
    """Only a whole line is a comment, since names hold #. A backslash is plain, as in Windows' paths."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return [] if line.lstrip().startswith("#") else list(lexer)
