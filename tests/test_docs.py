import doctest
import re
import shlex
from pathlib import Path

import click
import pytest

from goishi.cli.main import goishi as commands

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>>" in p.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    if "render(" in examples:
        request.getfixturevalue("opengl")
    results = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, page.name, None, 0)
    )
    assert results.attempted
    assert not results.failed


def test_the_command_examples_are_understood():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    examples = [
        shlex.split(line, comments=True)
        for line in re.findall(r"^(?:goishi|scripts/run) +(\w.*)", text, re.MULTILINE)
    ]
    assert len(examples) > 15
    for name, *arguments in examples:
        commands.get_command(click.Context(commands), name).make_context(name, arguments)


def test_every_link_leads_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def anchors_of(page):
    """Return the names that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_to_a_section_finds_its_heading():
    links = [
        (page, name, anchor)
        for page in PAGES
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links
    lost = [
        f"{page.name} links to {name}#{anchor}"
        for page, name, anchor in links
        if anchor not in anchors_of(page.parent / name if name else page)
    ]
    assert lost == []
