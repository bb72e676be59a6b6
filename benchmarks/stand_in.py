"""An agent that answers at once, behind an input box like Claude Code's.

Run as `stand_in.py LOG`, or for one headless turn as `stand_in.py LOG LINE`. It logs the time at
which each prompt came and each reply was written, with its pid.
A task can direct it with `[stand-in NAME=NUMBER ...]`:

    write    bytes that a build adds to the project, in place of one line
    files    new files that a build adds too
    pass_in  the first round in which a review passes
    hold     if 1, a review is written only after SIGUSR1
"""

import os
import re
import signal
import sys
import time
import tty

PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
TRANSCRIPT_ROWS = 12


class StandIn:
    def __init__(self, log: str) -> None:
        self._log = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._columns = 0
        self._transcript = ["  Claude Code v0 (a stand-in)", ""]
        self._box = ""

    def answer(self, line: str) -> None:
        self._note("prompt")
        self._follow(line.partition(" - read ")[2].removesuffix(" and follow it"))

    def serve(self) -> None:
        self._columns = os.get_terminal_size(0).columns
        tty.setraw(0)
        os.write(1, b"\x1b[?1049h\x1b[?2004h")
        self._draw()
        self._note("ready")
        pending = b""
        while data := os.read(0, 65536):
            pending += data
            if pending.count(PASTE_START) == pending.count(PASTE_END):
                self._read_keys(pending)
                pending = b""

    def _read_keys(self, data: bytes) -> None:
        for pasted, typed in re.findall(rb"\x1b\[200~(.*?)\x1b\[201~|(.)", data, re.DOTALL):
            if typed != b"\r":
                self._box += " ".join(pasted.decode().splitlines()) + typed.decode("latin-1")
            elif self._box:
                self._take_turn()
        self._draw()

    def _take_turn(self) -> None:
        self._note("prompt")
        line, self._box = self._box, ""
        self._transcript += [*self._wrapped(line), ""]
        self._draw(busy=True)
        pointer = re.search(r"mam-turn (\w+) - read (.+?) and follow it", line)
        if pointer:
            self._follow(pointer[2])
        answer = f"Answered {pointer[1]}." if pointer else "That was no request."
        self._transcript += [f"● {answer}", "", "✻ Baked for 0s", ""]
        del self._transcript[:-TRANSCRIPT_ROWS]

    def _follow(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            request = file.read()
        turn = dict(row.split(": ", 1) for row in request.split("---\n")[1].splitlines())
        directions = re.search(r"\[stand-in ([^\]]*)\]", request)
        pairs = re.findall(r"(\w+)=(\d+)", directions[1] if directions else "")
        text = _work(turn, {name: int(number) for name, number in pairs})
        self._note("reply")
        with open(turn["reply"].strip('"'), "w", encoding="utf-8") as file:
            file.write(f"{text}\n[END {turn['turn']}]\n")

    def _wrapped(self, text: str) -> list[str]:
        step = self._columns - 4
        first, *rest = [text[at : at + step] for at in range(0, len(text), step)] or [""]
        return [f"❯ {first}", *(f"  {row}" for row in rest)]

    def _draw(self, busy: bool = False) -> None:
        rule, box = "─" * self._columns, self._wrapped(self._box)
        upper = [*self._transcript, *(["✻ Working…"] if busy else []), rule, *box]
        rows = [*upper, rule, "  esc to interrupt" if busy else "  ? for shortcuts"]
        picture = "\r\n".join(f"\x1b[2K{row}" for row in rows)
        os.write(1, f"\x1b[H{picture}\x1b[J\x1b[{len(upper)};{len(box[-1]) + 1}H".encode())

    def _note(self, what: str) -> None:
        os.write(self._log, f"{what} {time.time()} {os.getpid()}\n".encode())


def _work(turn: dict[str, str], directions: dict[str, int]) -> str:
    if turn["kind"] in ("build", "fix"):
        line = f"A line of work from turn {turn['turn']}".ljust(63, ".") + "\n"
        with open("work.txt", "a", encoding="utf-8") as file:
            file.write(line * max(directions.get("write", 0) // len(line), 1))
        for number in range(directions.get("files", 0)):
            os.makedirs(f"new/{number // 50}", exist_ok=True)
            with open(f"new/{number // 50}/{number}.txt", "a", encoding="utf-8") as file:
                file.write(f"{number}: {line}")
        return "Added to work.txt."
    if turn["kind"] == "review":
        if directions.get("hold"):
            signal.sigwait([signal.SIGUSR1])
        if int(turn["round"]) < directions.get("pass_in", 1):
            return f"[FINDING] Round {turn['round']} needs another line.\n\n[VERDICT: FAIL]"
        return "[VERDICT: PASS]"
    return "[ACCEPT]" if turn["kind"] == "rebut" else f"1. Do step {turn['turn']} first."


if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    stand_in = StandIn(sys.argv[1])
    if len(sys.argv) > 2:
        stand_in.answer(sys.argv[2])
    else:
        stand_in.serve()
