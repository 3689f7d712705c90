"""The page, in Chromium."""

import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from tests.console.watching import SOURCE, eventually
from tools.browser import NoBrowser, chromium, set_screen

SHOP = Path(__file__).resolve().parents[2] / "examples" / "live-shop"
FILTER = SOURCE + "CREATE STREAM large AS SELECT * FROM s WHERE id > ${least};"
MARKUP = "<script>window.hacked=1</script><img src=x onerror=window.hacked=2>"


class Page:
    def __init__(self, browser):
        self.browser = browser

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter(it => it.checkVisibility()).map(it => it.textContent)"""
        return self.browser.execute_script(script, selector)

    def sees(self, selector, text):
        """Waits for an element with that in its text, and gives all its text."""
        return eventually(
            lambda: next((it for it in self.texts(selector) if text in it), None),
            f"{selector} shows {text!r}",
        )

    def click(self, selector, text):
        self.sees(selector, text)
        next(it for it in self.all(selector) if text in it.get_property("textContent")).click()

    def overlaps(self, selector):
        return self.browser.execute_script(
            """const boxes = [...document.querySelectorAll(arguments[0])]
                .map(it => it.getBoundingClientRect());
            return boxes.some((a, i) => boxes.slice(0, i).some(
                b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));""",
            selector,
        )


@pytest.fixture(scope="session")
def browser():
    try:
        with chromium() as started:
            yield started
    except NoBrowser as error:
        pytest.fail(str(error), pytrace=False)


@pytest.fixture
def page(start, browser):
    set_screen(browser, 1440, 1400)
    yield Page(browser)
    browser.get("about:blank")
    # A script's error shows here, and so does whatever the Content-Security-Policy had to stop.
    assert [it for it in browser.get_log("browser") if it["source"] != "network"] == []


def test_the_counters_move_and_markup_in_records_and_names_is_inert(start, page):
    run = start(
        FILTER
        + f"CREATE STREAM `<b>bold</b>` WITH (KAFKA_TOPIC='b') AS SELECT id FROM s WHERE note <> '{MARKUP}';",
        "--define",
        "least=77001",
    )
    page.browser.get(run.url)
    page.sees("#totals div", "Read0")
    assert "WHERE id > ${least}" in page.sees("#sql", "CREATE STREAM large")

    run.write(*({"id": 77_000 + n, "ts": n, "note": MARKUP} for n in range(5)))
    page.sees("#totals div", "Read5")
    page.sees("#node-counts div", "Written3")
    page.sees("#node-counts div", "Filtered2")
    page.sees(".rate.live", "/s")
    assert page.sees("#results td", "<script>") == MARKUP

    run.write({"id": MARKUP, "ts": 9})
    page.sees("#totals div", "Read6")
    page.click("#reasons summary", "expected INT")
    assert page.sees(".payload", "<script>") == f'{{"id": "{MARKUP}", "ts": 9}}'
    page.sees(".letter .error", "<script>")
    page.click(".node", "<b>bold</b>")
    page.sees("#sql", MARKUP)
    assert page.texts("#node-name") == ["<b>bold</b>"]

    assert page.browser.execute_script("return window.hacked") is None
    assert page.all("main script, main img, .node b") == []
    loaded = page.browser.execute_script("return performance.getEntriesByType('resource').map(it => it.name)")
    assert loaded and all(it.startswith(run.url) for it in loaded)


def test_it_says_why_nothing_is_coming_out(start, page):
    run = start(
        SOURCE + "CREATE TABLE counts AS SELECT id, COUNT(*) AS n FROM s "
        "WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 0 SECONDS) WHERE id > 0 GROUP BY id EMIT FINAL;"
    )
    page.browser.get(run.url)
    page.sees("#headline", "Nothing is coming out")
    page.sees("#causes li", "No input since the start")

    run.write({"ts": 1}, {"ts": 2})
    assert 'required field "id"' in page.sees("#causes li", "The last 2 records were all dead-lettered")
    run.write(*[{"id": 0, "ts": 3}] * 3)
    page.sees("#causes li", "The last 3 records were all filtered out")
    run.write({"id": 1, "ts": 42_000})
    waiting = page.sees("#causes li", "Waiting for the watermark")
    assert "stands at 1970-01-01 00:00:42 UTC and is held by partition 0 of in" in waiting

    run.write({"id": 1, "ts": 61_000})
    page.sees("#headline", "Results are coming out")
    run.stop()
    page.sees("#lost", "The connection is lost")

    start(FILTER, "--define", "least=1", http=f"127.0.0.1:{run.port}")
    page.sees(".node", "LARGE")
    eventually(lambda: page.texts("#lost") == [], "the page is connected again")


def test_the_demo_in_both_themes_in_a_narrow_window_and_by_keyboard(start, page):
    with subprocess.Popen([SHOP / "feed.sh"], stdout=subprocess.PIPE) as feed:
        try:
            run = start(None, "run", SHOP / "shop.sql", "--replay", "-", stdin=feed.stdout)
            page.browser.get(run.url)
            page.sees("#reasons summary", 'required field "customer"')
            page.sees(".node", "waiting for time")
            assert not page.overlaps(".node, .rate")

            page.all(".node.query[aria-pressed=true]")[0].send_keys(Keys.ARROW_RIGHT)
            page.browser.switch_to.active_element.send_keys(Keys.ENTER)
            assert page.texts("#node-kind") != ["query"]

            light = page.all("body")[0].value_of_css_property("background-color")
            set_screen(page.browser, 390, 800, "dark")
            page.sees("#theme", "Light")
            assert page.all("body")[0].value_of_css_property("background-color") != light
            assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 390
        finally:
            feed.terminate()


def test_a_large_pipeline_is_drawn_without_overlaps_behind_a_token(start, page):
    script = SOURCE + "".join(
        f"CREATE STREAM q{n} AS SELECT * FROM {f'q{n // 3}' if n > 2 else 's'};" for n in range(30)
    )
    run = start(script + "INSERT INTO q29 SELECT * FROM s;", environment={"WEIR_HTTP_TOKEN": "open-sesame"})
    page.browser.get(run.url.replace("//", "//anyone:open-sesame@"))
    eventually(lambda: len(page.all(".node")) == 62, "all nodes are drawn")
    assert not page.overlaps(".node")
    page.click("#zoom", "Show all")
    assert page.browser.execute_script(
        "const it = document.getElementById('graph'); return it.scrollHeight <= it.clientHeight"
    )
