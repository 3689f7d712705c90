"""Makes docs/console.png from the demo's feed: .tools/console/bin/python -m tools.screenshot [WEIR]"""

import io
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tools.browser import chromium, set_screen

ROOT = Path(__file__).resolve().parents[1]
SHOP = ROOT / "examples" / "live-shop"
WIDTH = 1440
BOTTOM_OF_LETTERS = "return Math.ceil(document.getElementById('reasons').getBoundingClientRect().bottom) + 13"
# The plots are then nearly full.
FEED_SECONDS = 52


def photograph(address: str) -> bytes:
    with chromium() as browser:
        set_screen(browser, WIDTH, 900)
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.get(f"{address}#query/UNPAID")
        time.sleep(3)
        set_screen(browser, WIDTH, browser.execute_script(BOTTOM_OF_LETTERS))
        time.sleep(1)
        picture: bytes = browser.get_screenshot_as_png()
        return picture


def main() -> None:
    weir = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "build" / "weir"
    command = [str(weir), "run", str(SHOP / "shop.sql"), "--replay=-", "--http=127.0.0.1:0"]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen([SHOP / "feed.sh"], stdout=subprocess.PIPE) as feed,
        subprocess.Popen(command, cwd=folder, stdin=feed.stdout, stderr=subprocess.PIPE, text=True) as run,
    ):
        try:
            address = next(found[0] for line in run.stderr or () if (found := re.search(r"http://\S+", line)))
            time.sleep(FEED_SECONDS)
            picture = photograph(address)
        finally:
            feed.terminate()
            run.terminate()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    image.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(
        ROOT / "docs" / "console.png", optimize=True
    )


if __name__ == "__main__":
    main()
