"""Headless Chromium, driven through its DevTools protocol over a pipe."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
import urllib.parse

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--remote-debugging-pipe"]
TIMEOUT_SECONDS = 120


class Browser:
    def __init__(self, directory):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        assert program, "install chromium, or set CHROMIUM to its path"
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, answers)]
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        # Chromium expects the pipes as descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3<&{ends[0]} 4>&{ends[1]}', "bash", program, *flags,
             f"--user-data-dir={directory}"],
            pass_fds=ends, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for end in (commands, answers, *ends):
            os.close(end)
        self.unread, self.count, self.session, self.events = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.answers], [], [], TIMEOUT_SECONDS)[0], "Chromium is silent"
            more = os.read(self.answers, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self.count += 1
        request = {"id": self.count, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, dark=False, width=1280, height=1500, view=""):
        """Load a file or a URL anew, with that view after its "#"."""
        url = path if isinstance(path, str) else path.resolve().as_uri()
        self.navigate("about:blank")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        self.navigate(f"{url}#{view}" if view else url)
        self.settle()

    def navigate(self, url):
        self.events = []
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def settle(self):
        """Wait until the page is drawn, and check that nothing has gone wrong on it."""
        self.evaluate("""(async () => {
            do
                await new Promise(f => requestAnimationFrame(() => requestAnimationFrame(f)));
            while (document.body.getAttribute("aria-busy") === "true") })()""")
        errors = [log for log in self.seen("Log.entryAdded") if log["entry"]["level"] == "error"]
        errors += self.seen("Runtime.exceptionThrown")
        assert not errors, errors

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def box(self, selector, text=None):
        """Scroll the first such element into view, and give its left, top, width and height."""
        index = 0 if text is None else self.texts(selector).index(text)
        return self.evaluate(
            f"{{const e = document.querySelectorAll({json.dumps(selector)})[{index}];"
            "e.scrollIntoView({block: 'nearest'}); const r = e.getBoundingClientRect();"
            "[r.left, r.top, r.width, r.height]}")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)
        self.settle()

    def click(self, selector, text=None):
        left, top, width, height = self.box(selector, text)
        for kind in ("Pressed", "Released"):
            self.mouse(kind, left + width / 2, top + height / 2, button="left", clickCount=1)

    def press(self, *keys):
        """Keys by their names, such as "ArrowDown" or "+"."""
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            code = {"Enter": 13, "Tab": 9}.get(key, 0)
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text,
                      windowsVirtualKeyCode=code)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
            self.settle()

    def focus(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")

    def enter(self, selector, text):
        """Replace what a field holds, and press Enter."""
        self.focus(selector)
        self.evaluate("document.activeElement.select()")
        self.call("Input.insertText", text=text)
        self.press("Enter")

    def view(self):
        """What the link has after its "#", once it is up to date."""
        return dict(urllib.parse.parse_qsl(self.evaluate("""(async () => {
            while (linkTimer)
                await new Promise(done => setTimeout(done, 50));
            return location.hash.slice(1) })()""")))

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self):
        os.close(self.commands)  # which ends Chromium
        try:
            self.process.wait(timeout=TIMEOUT_SECONDS)
        finally:
            self.process.kill()
            os.close(self.answers)
