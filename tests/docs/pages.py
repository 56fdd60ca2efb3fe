"""Reads the manual's Markdown: its commands, code, links and headings.

An indented block holds shell commands. Anything else is fenced, with the name of its language.
"""

import re
import shlex
from pathlib import Path

FENCED_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
INDENTED_BLOCK = re.compile(r"(?<=\n\n)(?: {4}.*\n)+")
CODE_SPAN = re.compile(r"`([^`]+)`")
VARIABLE_SETTING = re.compile(r"\w+=")


def split_commands(line):
    """The words of each command in a line of shell, from its program on."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars="&|;")
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if word in ("&&", "||", "|", ";"):
            commands.append([])
        elif commands[-1] or not (word == "sudo" or VARIABLE_SETTING.match(word)):
            commands[-1].append(word)
    return [words for words in commands if words]


class Page:
    def __init__(self, path: Path):
        self.path = path
        self.text = path.read_text()
        self.unfenced = FENCED_BLOCK.sub("", self.text)
        self.prose = INDENTED_BLOCK.sub("", self.unfenced)

    def snippets(self, language):
        return [code for name, code in FENCED_BLOCK.findall(self.text) if name == language]

    def code_spans(self):
        return [" ".join(span.split()) for span in CODE_SPAN.findall(self.prose)]

    def commands(self):
        """Those in blocks, then those in the prose that give arguments to a program of ours."""
        blocks = INDENTED_BLOCK.findall(self.unfenced) + self.snippets("sh")
        lines = "".join(blocks).replace("\\\n", " ").splitlines()
        ours = re.compile(r"((\S*/)?heliograph|(scripts|bench)/\S+) ")
        lines += filter(ours.match, self.code_spans())
        return [words for line in lines for words in split_commands(line)]

    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", CODE_SPAN.sub("", self.prose))

    def anchors(self):
        """As GitHub makes them. A repeated heading is numbered."""
        anchors = []
        plain_anchors = []
        for heading in re.findall(r"^#+ (.*)", self.prose, re.MULTILINE):
            anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            repeats = plain_anchors.count(anchor)
            anchors.append(f"{anchor}-{repeats}" if repeats else anchor)
            plain_anchors.append(anchor)
        return anchors
