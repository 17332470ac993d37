"""A saved report, read back as a person would see it."""

import json
import shutil
import subprocess
import zipfile

import lxml.etree
import lxml.html
import pytest
from markdown_it import MarkdownIt

ENDINGS = [".html", ".pdf", ".docx", ".md", ".tex", ".qmd", ".ipynb"]


def page(path):
    """The elements of a report in HTML or in any of the kinds of Markdown."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        return lxml.html.fromstring(source).find(".//main")
    if path.suffix == ".ipynb":
        cells = json.loads(source)["cells"]
        source = "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    markup = MarkdownIt("gfm-like", {"linkify": False}).render(source)
    return lxml.html.fragment_fromstring(markup, create_parent="div")


def word_body(path):
    with zipfile.ZipFile(path) as package:
        return lxml.etree.fromstring(package.read("word/document.xml"))


def text_of(path):
    if path.suffix == ".pdf":
        program = shutil.which("pdftotext") or pytest.skip("pdftotext is not on PATH")
        text = subprocess.check_output([program, "-raw", path, "-"], encoding="utf-8")
    elif path.suffix == ".docx":
        text = " ".join("".join(each.itertext()) for each in word_body(path).iter("{*}p"))
    elif path.suffix == ".tex":
        text = path.read_text(encoding="utf-8")
    else:
        text = page(path).text_content()
    return " ".join(text.split())


def sections(path):
    """The text under each section's heading, in order."""
    found = {}
    for element in page(path):
        if element.tag == "h2":
            found[element.text_content()] = ""
        elif found and element.tag != "nav":
            found[next(reversed(found))] += " " + element.text_content()
    return {title: " ".join(text.split()) for title, text in found.items()}


def rows(path):
    """The cells of every row of every table."""
    return [[cell.text_content() for cell in row] for row in page(path).iter("tr")]
