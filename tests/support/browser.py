"""Headless Chromium, driven through its DevTools protocol over a pipe."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess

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

    def open(self, path, dark=False, width=1280, height=1500):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        self.events = []
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def settle(self):
        """Wait until the page is drawn, and check that nothing has gone wrong on it."""
        self.evaluate("new Promise(f => requestAnimationFrame(() => requestAnimationFrame(f)))")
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

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self):
        os.close(self.commands)  # which ends Chromium
        try:
            self.process.wait(timeout=TIMEOUT_SECONDS)
        finally:
            self.process.kill()
            os.close(self.answers)
