"""An agent that follows a script, and logs everything that reaches it.

Run as `fake_agent.py SPEC.json`, or headless with the turn's line after that. The spec holds:

    log, gates  the log file, and the folder where tests open gates
    script      for each kind, a step for each turn; the last step repeats
    by_round    the steps are for each round instead, so that a restart changes nothing
    style       "line" (a prompt, and the kernel's line editor), "bare" (the same with no prompt),
                "readline", "screen" (full screen, with a status line that a profile can read),
                or "headless"
    first       actions before the first prompt
    deaf_for    screen style: an Enter this soon after a paste is ignored
    on_enter    screen style: actions in place of the first Enter

A step is the text of a reply, or a list of actions, each a list: see the `do_` methods.
This starts some thousand times in the suite, so what few agents need is imported where it is used.
"""

import json
import os
import re
import sys
import time

USUAL = {
    "plan": "1. Do it.",
    "critique": "[PLAN: AGREE]",
    "revise": "1. Do it better.",
    "build": [["write", "work.txt", "built\n"], ["reply", "Built it."]],
    "fix": [["append", "work.txt", "fixed\n"], ["reply", "Fixed it."]],
    "review": "[VERDICT: PASS]",
    "rebut": "[ACCEPT]",
    "rejudge": "[VERDICT: PASS]",
    "reword": "[COMMIT] Reworded",
    "ping": "pong",
}


class Agent:
    def __init__(self, spec):
        self.spec, self.turn, self.counts = spec, {}, {}

    def log(self, what, **facts):
        with open(self.spec["log"], "a") as log:
            log.write(json.dumps({"what": what, **facts}) + "\n")

    def take(self, line):
        self.log("line", text=line)
        pointer = re.match(r"mam-turn \w+ - read (.+?) and follow it", line)
        if not pointer:
            return
        with open(pointer[1], encoding="utf-8", newline="") as file:
            self.request = file.read()
        pairs = (row.split(": ", 1) for row in self.request.split("---\n")[1].splitlines())
        self.turn = {key: json.loads(v) if v[0] == '"' else v for key, v in pairs}
        kind = self.turn["kind"]
        self.log("turn", request=self.request, **self.turn)
        steps = self.spec.get("script", {}).get(kind) or [USUAL[kind]]
        self.counts[kind] = self.counts.get(kind, 0) + 1
        position = int(self.turn["round"]) if self.spec.get("by_round") else self.counts[kind]
        self.perform(steps[min(position, len(steps)) - 1])
        self.log("done", turn=self.turn["turn"])

    def perform(self, step):
        for name, *arguments in [["reply", step]] if isinstance(step, str) else step:
            getattr(self, f"do_{name}")(*arguments)

    def do_reply(self, text):
        self.do_raw_reply(f"{text}\n[END {{turn}}]\n")

    def do_raw_reply(self, text):
        self.do_write(self.turn["reply"], text.replace("{turn}", self.turn["turn"]))

    def do_echo_request(self, after=""):
        self.do_say(self.request)
        self.do_reply(self.request + after)

    def do_write(self, path, text, mode="w"):
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, mode, encoding="utf-8", newline="") as file:
            file.write(text)

    def do_append(self, path, text):
        self.do_write(path, text, "a")

    def do_sh(self, command):
        import subprocess

        known = {"REPLY_FILE": self.turn.get("reply", ""), "TURN": self.turn.get("turn", "")}
        status = subprocess.call(command, shell=True, env={**os.environ, **known})
        if status:  # with no traceback, whose length depends on the Python
            sys.exit(f"The command exited with {status}: {command}")

    def do_gate(self, name):
        self.log("gate", name=name)
        while not os.path.exists(os.path.join(self.spec["gates"], name)):
            time.sleep(0.01)

    def do_open(self, name):
        self.do_write(os.path.join(self.spec["gates"], name), "")

    def do_look(self, path):
        with open(path, encoding="utf-8") as file:
            self.log("look", text=file.read(), **self.turn)

    def do_think(self, seconds):
        time.sleep(seconds)

    def do_die(self):
        os._exit(1)

    def do_say(self, text):
        print(text, flush=True)

    def do_dialog(self, text):
        self.log("dialog")
        self.log("answer", text=input(text))

    def serve(self):
        if self.spec["style"] == "readline":
            import readline  # noqa: F401
        self.log("ready", pid=os.getpid())
        self.perform(self.spec.get("first", []))
        while True:
            self.take(input("" if self.spec["style"] == "bare" else "> "))


class HeadlessAgent(Agent):
    """Takes one turn and exits. Its log tells it how many it has had."""

    def serve(self):
        self.log("ready", pid=os.getpid(), cwd=os.getcwd())
        with open(self.spec["log"]) as log:
            for entry in map(json.loads, log.read().split("\n")[:-1]):
                if entry["what"] == "turn":
                    self.counts[entry["kind"]] = self.counts.get(entry["kind"], 0) + 1
        self.take(sys.argv[-1])


class ScreenAgent(Agent):
    """Reads keys while it works, as the real CLIs do."""

    def __init__(self, spec):
        import queue
        import threading

        super().__init__(spec)
        self.history, self.box, self.status, self.dialog = [], "", "idle", ""
        self.work, self.answers = queue.Queue(), queue.Queue()
        self.pasted_at, self.drawing = 0.0, threading.Lock()

    def draw(self):
        with self.drawing:
            rows = [*self.history[-8:], f"[{self.status}]", *filter(None, [self.dialog])]
            if self.status != "boxless":
                rows.append("> " + self.box.replace("\n", "\r\n  "))
            os.write(1, ("\x1b[H\x1b[J" + "\r\n".join(rows)).encode())

    def do_say(self, text):
        self.history += text.splitlines()
        self.draw()

    def do_status(self, status):
        """Stays after the step, unless it is "busy"."""
        self.status = status
        self.draw()

    def do_count_down(self):
        self.status = "boxless"
        for tenths in range(9999, 0, -1):
            self.do_say(f"Restarting in {tenths / 10}s")
            time.sleep(0.1)

    def do_dialog(self, text):
        self.dialog = text
        self.draw()
        self.log("dialog")
        self.log("answer", text=self.answers.get())

    def serve(self):
        import threading
        import tty

        tty.setraw(0)
        os.write(1, b"\x1b[?1049h\x1b[?2004h")
        threading.Thread(target=self.listen, daemon=True).start()
        self.draw()
        self.log("ready", pid=os.getpid())
        self.work.put(lambda: self.perform(self.spec.get("first", [])))
        while True:
            self.work.get()()
            if self.status == "busy" and self.work.empty():
                self.do_status("idle")

    def listen(self):
        pending = b""
        while data := os.read(0, 65536):
            pending += data
            while pending:
                if pending.startswith(b"\x1b[200~"):
                    if b"\x1b[201~" not in pending:
                        break
                    text, _, pending = pending[6:].partition(b"\x1b[201~")
                    self.pasted_at = time.monotonic()
                    self.key(text.decode().replace("\r", "\n"))
                else:
                    key, pending = pending[:1], pending[1:]
                    self.key(key.decode("latin-1"))
            self.draw()

    def key(self, key):
        self.log("key", key=key, status=self.status, dialog=bool(self.dialog))
        if self.dialog:
            self.dialog = ""
            self.answers.put(key)
        elif key == "\x15":
            self.box = ""
        elif key != "\r":
            self.box += key
        elif actions := self.spec.pop("on_enter", None):
            self.work.put(lambda: self.perform(actions))
        elif self.box and time.monotonic() - self.pasted_at >= self.spec.get("deaf_for", 0):
            line, self.box, self.status = self.box, "", "busy"
            self.history.append("you: " + line[:60].replace("\n", " "))
            self.work.put(lambda: self.take(line))


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as spec_file:
        given = json.load(spec_file)
    styles = {"screen": ScreenAgent, "headless": HeadlessAgent}
    styles.get(given["style"], Agent)(given).serve()
