"""The manual's SQL compiles, and its links lead somewhere."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPTS = [sql for page in PAGES for sql in re.findall(r"```sql\n(.*?)```", page.read_text(), re.DOTALL)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("sql", SCRIPTS, ids=range(len(SCRIPTS)))
def test_sql_compiles_and_warns_only_where_it_says_so(weir, tmp_path, sql):
    for schema in re.findall(r"VALUE_SCHEMA_FILE='(.*?)'", sql):
        (tmp_path / schema).write_text("{}")
    (tmp_path / "s.sql").write_text(sql)
    done = subprocess.run([weir, "check", tmp_path / "s.sql"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert bool(done.stderr) == bool(re.search(r"-- .*draws? a warning", sql)), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)  # a lambda looks like a link
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
