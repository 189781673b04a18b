"""The drill's faults. Each lasts for a `with` block; the supervisor restarts whatever has died."""

import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tests.province.deployment import Deployment
from tests.province.servers import Server
from tests.twilio_stand_in import BROKEN, HANG


@contextmanager
def small_disk(folder: Path):
    """A disk of the drill's own, in memory, so that filling it harms nothing else. Needs root."""
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2g,mode=0711", "drill", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class Faults:
    def __init__(self, site: Deployment) -> None:
        self.site, self.held = site, set()
        self.poison = threading.Semaphore(0)

    def supervise(self) -> None:
        """What a container's restart policy does."""
        for name, server in self.site.servers.items():
            if name not in self.held and not server.is_running:
                server.kill()
                server.start()

    def catalogue(self) -> dict:
        separate = {
            "kill the grading worker": partial(self.kill, "grading"),
            "kill the alerts worker": partial(self.kill, "alerts"),
            "kill the scheduler": partial(self.kill, "scheduler"),
            "run two schedulers": self.second_scheduler,
            "flush Redis": self.flush,
            "restart Redis": partial(self.kill, "Redis"),
            "crash PostgreSQL": partial(self.kill, "PostgreSQL"),
            "take storage away": partial(self.kill, "SeaweedFS"),
            "stall storage under a new web process": self.stall_storage,
        }
        return (separate if "Redis" in self.site.servers else {}) | {
            "kill the web process": partial(self.kill, "web"),
            "take Twilio away": self.no_twilio,
            "fill the disk": self.full_disk,
            "feed a poisonous photograph": self.feed_poison,
        }

    @contextmanager
    def kill(self, name: str):
        self.held.add(name)
        self.site.servers[name].kill()
        yield
        self.held.remove(name)

    @contextmanager
    def second_scheduler(self):
        first = self.site.servers["scheduler"]
        self.site.enter_context(Server(first.command, first.log, **first.options))
        yield  # it runs on to the end, since its first turn is seconds away

    @contextmanager
    def flush(self):
        with suppress(Exception):  # it may still be starting
            self.site.servers["Redis"].client.flushall()
        yield

    @contextmanager
    def stall_storage(self):
        """Uploads queue up and then go at once, down connections that no process has used yet."""
        store, over = self.site.servers["SeaweedFS"], threading.Event()

        def stutter() -> None:
            while not over.wait(0.01):
                store.signal(signal.SIGSTOP)
                time.sleep(0.4)
                store.signal(signal.SIGCONT)

        self.site.servers["web"].kill()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(stutter)
            try:
                self.supervise()
                with suppress(AssertionError):  # another fault may keep it from starting
                    self.site.servers["web"].wait()
                yield
            finally:
                over.set()

    @contextmanager
    def no_twilio(self):
        self.site.twilio.script[:] = [HANG, *[BROKEN] * 1000]
        yield
        del self.site.twilio.script[1 if HANG in self.site.twilio.script else 0 :]

    @contextmanager
    def full_disk(self):
        assert self.site.folder.is_mount(), "Only the drill's own disk may be filled."
        filler, room = self.site.folder / "filler", os.statvfs(self.site.folder)
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, max(room.f_bavail * room.f_frsize - (20 << 20), 1))
            file.seek(0, os.SEEK_END)
            while file.write(bytes(4096)):
                pass
        yield
        filler.unlink()

    @contextmanager
    def feed_poison(self):
        self.poison.release()
        yield
