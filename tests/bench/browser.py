"""Uses a local page as a person would, in headless Chromium, through its debugging pipe."""

import base64
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, Self

OPEN_PAGE = Path(__file__).parents[2] / "scripts/open-page"
PATIENCE_SECONDS = 60
KEY_CODES = {"Enter": 13, "Escape": 27}


class Browser:
    """Downloads go to the present folder. An exception in the page is raised here."""

    def __init__(self) -> None:
        self.number = 0
        self.session: dict[str, str] = {}
        self.unread = b""
        command = ["bash", "-c", '"$0" /dev/null --remote-debugging-pipe 3<&0 4>&1 >&2', str(OPEN_PAGE)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=os.getcwd())
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        self.call("Runtime.enable")
        self.look(1280, 900)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.session = {}
        self.send("Browser.close", {})
        self.process.wait()

    def send(self, method: str, parameters: dict[str, Any]) -> None:
        assert self.process.stdin
        self.number += 1
        message = {"id": self.number, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdout
        self.send(method, parameters)
        while True:
            while b"\0" not in self.unread:
                part = self.process.stdout.read(1 << 20)
                assert part, "the browser has ended"
                self.unread += part
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            assert "error" not in message and message.get("method") != "Runtime.exceptionThrown", message
            if message.get("id") == self.number:
                return message["result"]

    def value(self, expression: str) -> Any:
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def wait_for(self, expression: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.value(f"Boolean({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.05)

    def open(self, page: str, until: str = "document.readyState === 'complete'") -> None:
        self.value("window.isFormer = true")
        self.call("Page.navigate", url=f"file://{os.getcwd()}/{page}")
        self.wait_for(f"!window.isFormer && {until}")

    def look(self, width: int, height: int, scheme: str = "light") -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def texts(self, selector: str) -> list[str]:
        return list(self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"))

    def click(self, selector: str, within: str = "body", holding: str = "") -> None:
        """With the mouse, on the first match in the first `within` whose text has `holding`."""
        x, y = self.value(f"""(() => {{
            const element = [...document.querySelectorAll({json.dumps(within)})]
                .find(e => e.textContent.includes({json.dumps(holding)})).querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "center"}});
            const box = element.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys: str) -> None:
        for key in keys:
            text = key if len(key) == 1 else ""
            details = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0), "modifiers": 8 * text.isupper()}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **details)
            self.call("Input.dispatchKeyEvent", type="keyUp", **details)

    def screenshot(self, path: str) -> None:
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
