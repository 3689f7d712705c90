"""The manual's SQL compiles, its commands give what it shows, and its links lead somewhere."""

import re
import subprocess

import pytest

from tests.manual import PAGES, ROOT, blocks, follow

SCRIPTS = [block for page in PAGES for block in blocks(page) if block.language == "sql"]
FILES = {block.file: block.text for page in PAGES for block in blocks(page)}
WALKS = [page for page in PAGES if any(block.language == "console" for block in blocks(page))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)  # a lambda looks like a link


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.place)
def test_sql_compiles_and_warns_only_where_it_says_so(weir, tmp_path, script):
    for schema in re.findall(r"VALUE_SCHEMA_FILE='(.*?)'", script.text):
        (tmp_path / schema).write_text(FILES.get(schema, "{}"))
    (tmp_path / "s.sql").write_text(script.text)
    done = subprocess.run([weir, "check", tmp_path / "s.sql"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert bool(done.stderr) == bool(re.search(r"-- .*draws? a warning", script.text)), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_script_escapes_the_check(page):
    assert len(blocks(page)) * 2 == len(re.findall(r"^\s*```", page.read_text(), re.MULTILINE))
    for block in blocks(page):
        assert block.language == "sql" or not re.match(r"CREATE (STREAM|TABLE|VIEW) ", block.text), (
            block.place
        )


@pytest.mark.parametrize("page", WALKS, ids=lambda page: page.name)
def test_commands_on_files_give_what_the_page_shows(weir, tmp_path, page):
    assert follow(page, weir, tmp_path) > 0


def test_the_page_of_commands_has_the_options_of_help(weir):
    def help_of(*command):
        return subprocess.run([weir, *command, "--help"], capture_output=True, text=True, check=True).stdout

    page = (ROOT / "docs" / "commands.md").read_text()
    commands = re.findall(r"^  ([a-z]+)  ", help_of(), re.MULTILINE)
    assert set(commands) == set(re.findall(r"^weir ([a-z]+) ", page, re.MULTILINE))
    assert options(page) == options(help_of() + "".join(help_of(command) for command in commands))


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("examples/**/README.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", prose(ROOT / "README.md")))
    assert linked == {page.name for page in PAGES} - {"README.md"}
