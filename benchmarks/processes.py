"""Commands as real processes, with a way to signal them while they work and to find what they leave running."""

import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress

import psutil

TAG = "FAULT_TRIAL"
SECONDS_TO_END, SECONDS_FOR_CHILDREN = 600, 15


class Command:
    """`server` is a shared one, or None for the embedded one. `under` is a program to run it under."""

    def __init__(self, home, *arguments, server=None, under=(), **environment):
        self.tag, self._files = uuid.uuid4().hex, [tempfile.TemporaryFile("w+") for _ in range(2)]  # noqa: SIM115
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        shared = {"PREFECT_API_URL": server.url, "PREFECT_API_AUTH_STRING": server.secret} if server else {}
        self.process = psutil.Popen(
            [*under, sys.executable, "-m", "nullsift", *map(str, arguments), "--workspace", str(home.root)],
            env=inherited | environment | {TAG: self.tag} | shared,
            cwd=home.root.parent,
            stdin=subprocess.DEVNULL,
            stdout=self._files[0],
            stderr=self._files[1],
            start_new_session=True,
            # A shell starts its background jobs deaf to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def until(self, condition):
        """Whether the process was still alive when the condition came true."""
        deadline = time.monotonic() + SECONDS_TO_END
        while self.process.poll() is None and time.monotonic() < deadline:
            if condition():
                return True
            time.sleep(0.004)
        return False

    def pause_when_logged(self, text):
        assert self.until(lambda: text.encode() in os.pread(self._files[1].fileno(), 1 << 16, 0)), self.end().stderr
        self.process.suspend()

    def cpu(self):
        return sum(self.process.cpu_times()[:2])

    def cpu_between(self, mark, end):
        """The CPU seconds from one condition to another, which unlike the clock's don't depend on the load."""
        assert self.until(mark), self.end().stderr
        readings = [self.cpu()]
        self.until(lambda: readings.append(self.cpu()) or end())
        return readings[-1] - readings[0]

    def strike(self, number, mark, cpu_seconds, seconds):
        """Send a signal some time after the mark. Ctrl-C goes to the process group, as a terminal sends it."""
        if not self.until(mark):
            return False
        moment = self.cpu() + cpu_seconds
        self.until(lambda: self.cpu() >= moment)
        time.sleep(seconds)
        if alive := self.process.poll() is None:
            (os.killpg if number == signal.SIGINT else os.kill)(self.process.pid, number)
        return alive

    def end(self):
        """Wait for the process. The result's `survivors` are its descendants that had to be killed."""
        self.until(lambda: time.sleep(0.05))
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        ended = subprocess.CompletedProcess(self.process.args, self.process.wait(), *map(_read, self._files))
        tagged = [
            each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get(TAG) == self.tag
        ]
        deadline = time.monotonic() + SECONDS_FOR_CHILDREN
        while (tagged := list(filter(_is_running, tagged))) and time.monotonic() < deadline:
            time.sleep(0.05)
        ended.survivors = [each.cmdline() for each in tagged]
        for each in tagged:
            each.kill()
        return ended


def appearing(folder, *patterns):
    """A condition: that a file matches which did not when this was called."""

    def found():
        with suppress(FileNotFoundError):
            return {path for pattern in patterns for path in folder.glob(pattern)}
        return set()

    before = found()
    return lambda: bool(found() - before)


def _read(file):
    with file:
        file.seek(0)
        return file.read()


def _is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
