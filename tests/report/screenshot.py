"""Takes a picture of the report of stored results. scripts/dev/screenshot runs this."""

import argparse
import tempfile
from pathlib import Path

from kubematrix.model.errors import InputError
from kubematrix.report import html, inputs, store
from tests.report.browser import chromium
from tests.report.tabs import TWO_FRAMES


def main():
    parser = argparse.ArgumentParser(prog="scripts/dev/screenshot", description="Takes a picture of a report.")
    parser.add_argument("results", type=Path, help="a results.json, a report folder, or a finished page (.html)")
    parser.add_argument("picture", type=Path, help="the PNG file to write")
    parser.add_argument("--baseline", type=Path, nargs="+", default=[], help="earlier results")
    parser.add_argument("--view", default="", help="a fragment, as in 'a=1.33&b=1.34' or 'release=1.34'")
    parser.add_argument("--width", type=int, default=1500)
    parser.add_argument("--height", type=int, default=950)
    parser.add_argument("--whole", action="store_true", help="the whole page, however long")
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = options.results.resolve()
        if file.suffix != ".html":
            try:
                text = html.render(store.load(file), inputs.load_baselines(options.baseline))
            except InputError as error:
                parser.error(str(error))
            file = Path(folder, "index.html")
            file.write_text(text, encoding="utf-8")
        with chromium() as browser:
            size = {"width": options.width, "height": options.height}
            page = browser.new_page(viewport=size, color_scheme="dark" if options.dark else "light")
            page.goto(f"{file.as_uri()}#{options.view}")
            if "cell=" in options.view:
                page.wait_for_selector("dialog[open]")
            page.evaluate(TWO_FRAMES)
            page.screenshot(path=options.picture, full_page=options.whole)


if __name__ == "__main__":
    main()
