"""A browser's tab, with the same few verbs in Chromium and in Firefox. Clicks and keys are real input events."""

import base64
import json

from kubematrix.client.waiting import poll

_KEYS = {"Tab": 0xE004, "Enter": 0xE007, "Escape": 0xE00C, "End": 0xE010, "Home": 0xE011}
_KEYS |= {"ArrowLeft": 0xE012, "ArrowUp": 0xE013, "ArrowRight": 0xE014, "ArrowDown": 0xE015}

_REACH = """(node) => {
    const middle = ({ x, y, width, height } = node.getClientRects()[0]) => [x + width / 2, y + height / 2];
    if (!node.contains(document.elementFromPoint(...middle()))) node.scrollIntoView({ block: "center" });
    return middle().map(Math.round);
}"""
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Tab:
    def wait_for(self, expression, wanted=True):
        poll(f"{expression} to be {wanted!r}", lambda: self.evaluate(expression), lambda it: it == wanted, seconds=60)

    def texts(self, selector):
        return self.evaluate(_texts(selector))

    def shows(self, selector, *wanted):
        """Waits until these are the texts of the visible elements."""
        self.wait_for(_texts(selector), list(wanted))

    def text(self, selector):
        self.wait_for(f"{_texts(selector)}.length > 0")
        return self.texts(selector)[0]

    def click(self, selector, text=""):
        found = f"{_visible(selector)}.find((node) => node.textContent.includes({json.dumps(text)}))"
        self.wait_for(f"Boolean({found})")
        # The target may still move after a load, as when the browser restores its scroll position.
        reach = f"({_REACH})({found})"
        twice = f"(async () => [await {reach}, await {TWO_FRAMES}, await {reach}])()"
        point, _, _ = poll(
            f"{selector} to hold still", lambda: self.evaluate(twice), lambda it: it[0] == it[2], seconds=60
        )
        self._click_at(*point)

    def choose(self, name, value):
        """A list that drops down is not part of the page, so this one event is made by a script."""
        control = f"document.forms.filters.elements.{name}"
        self.evaluate(f"{control}.value = {json.dumps(value)}")
        self.evaluate(f"{control}.dispatchEvent(new Event('input', {{ bubbles: true }}))")

    def back(self):
        here = self.evaluate("location.href")
        self.evaluate("history.back()")
        self.wait_for(f"location.href != {json.dumps(here)}")


class ChromiumTab(Tab):
    def __init__(self, page):
        self._page, self.errors = page, []
        page.set_default_timeout(120_000)
        page.on("pageerror", self.errors.append)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))

    def open(self, url, width=1300, height=700):
        self._page.set_viewport_size({"width": width, "height": height})
        self._page.goto("about:blank")
        self._page.goto(url)

    def reload(self):
        self._page.reload()

    def evaluate(self, expression):
        return self._page.evaluate(expression)

    def press(self, *keys):
        for key in keys:
            self._page.keyboard.press(key)

    def screenshot(self):
        return self._page.screenshot()

    def _click_at(self, x, y):
        self._page.mouse.click(x, y)


class FirefoxTab(Tab):
    def __init__(self, session):
        self._session, self.errors = session, session.errors

    def open(self, url, width=1300, height=700):
        self._send("browsingContext.navigate", url="about:blank", wait="complete")
        self._send("browsingContext.setViewport", viewport={"width": width, "height": height})
        self._send("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", wait="complete")

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        target = {"context": self._session.context}
        reply = self._session.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def press(self, *keys):
        values = [chr(_KEYS[key]) if key in _KEYS else key for key in keys]
        self._act("key", [{"type": type, "value": value} for value in values for type in ("keyDown", "keyUp")])

    def screenshot(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot")["data"])

    def _click_at(self, x, y):
        presses = [{"type": type, "button": 0} for type in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def _act(self, device, actions):
        self._send("input.performActions", actions=[{"type": device, "id": device, "actions": actions}])

    def _send(self, method, **params):
        return self._session.send(method, context=self._session.context, **params)


def _visible(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})].filter((node) => node.checkVisibility())"


def _texts(selector):
    return rf"{_visible(selector)}.map((node) => node.innerText.replace(/\s+/g, ' ').trim())"
