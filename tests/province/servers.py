"""Real servers on loopback, each with a folder and ports of its own, that can be killed at will.

`python -m tests.province.servers COMMAND...` runs a command with TEST_DATABASE_URL set.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import psycopg2
import redis
from botocore.config import Config

ROOT = Path(__file__).parents[2]
HOST = "127.0.0.1"
TUNING = ("shared_buffers=1GB", "random_page_cost=1.1", "jit=off")  # as in compose.yaml


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


def program(name):
    """Debian keeps PostgreSQL's programs off the PATH."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *debian]))


def eventually(attempt, seconds=60):
    """The first true answer. Errors count as "not yet", until the time is up."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(Exception):
            if answer := attempt():
                return answer
        time.sleep(0.1)
    answer = attempt()
    assert answer, f"Still waiting after {seconds} s."
    return answer


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="cataract-") as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as a user of its own
        yield Path(folder)


class Server:
    """A process and its descendants."""

    def __init__(self, command, log, ready=lambda: True, **options):
        self.command, self.log, self.ready = list(map(str, command)), log, ready
        self.options = {"cwd": ROOT, "start_new_session": True} | options

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)

    def wait(self):
        eventually(lambda: not self.is_running or self.ready(), 90)
        assert self.is_running, self.log.read_text()[-3000:]

    @property
    def is_running(self):
        return self.process.poll() is None

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        self.start()
        try:
            self.wait()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()


class PostgreSQL(Server):
    def __init__(self, folder, logs, *settings):
        (port,), data = free_ports(1), folder / "postgresql"
        options = {"cwd": "/"} | ({"user": "postgres"} if os.geteuid() == 0 else {})
        if not data.exists():
            data.mkdir(0o700)
            if "user" in options:
                shutil.chown(data, options["user"])
            create = [program("initdb"), data, "-Upostgres", "-Atrust", "-EUTF8", "--no-sync"]
            subprocess.run(
                [*create, "--locale=C.UTF-8"], check=True, capture_output=True, **options
            )
        self.url = f"postgres://postgres@{HOST}:{port}/postgres"
        command = [program("postgres"), "-D", data, "-h", HOST, "-p", port, "-k", ""]
        command += [f"--{setting}" for setting in (*TUNING, *settings)]
        super().__init__(command, logs / "postgresql.log", self.answers, **options)
        self.settings = {"DATABASE_URL": self.url}

    def answers(self):
        psycopg2.connect(self.url).close()
        return True

    def kill(self):
        self.signal(signal.SIGQUIT)  # no checkpoint, so the next start recovers as from a crash
        self.process.wait()


class Redis(Server):
    def __init__(self, folder, logs):
        (port,) = free_ports(1)
        self.client = redis.Redis(HOST, port, retry=None)
        command = [program("redis-server"), "--bind", HOST, "--port", port, "--save", ""]
        super().__init__(command, logs / "redis.log", self.client.ping, cwd=folder)
        self.settings = {"CELERY_BROKER_URL": f"redis://{HOST}:{port}/0"}


class SeaweedFS(Server):
    """An S3-compatible store that checks signatures."""

    def __init__(self, folder, logs):
        data, key = folder / "seaweedfs", {"accessKey": "tests", "secretKey": "tests-secret"}
        data.mkdir(exist_ok=True)
        identity = {"name": "tests", "credentials": [key], "actions": ["Admin"]}
        (data / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer", "s3")
        names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        command = [program("weed"), "server", f"-dir={data}", f"-ip={HOST}", f"-ip.bind={HOST}"]
        command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"]
        command += ["-volume.max=200", "-master.volumeSizeLimitMB=1024", "-volume.minFreeSpace=0"]
        command += [f"-{name}={port}" for name, port in ports.items()]
        super().__init__(command, logs / "seaweedfs.log", self.answers, cwd=data)
        self.settings = {
            "S3_BUCKET": "cataract",
            "S3_ENDPOINT_URL": f"http://{HOST}:{ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": key["accessKey"],
            "AWS_SECRET_ACCESS_KEY": key["secretKey"],
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=self.settings["S3_ENDPOINT_URL"],
            aws_access_key_id=key["accessKey"],
            aws_secret_access_key=key["secretKey"],
            config=Config(retries={"total_max_attempts": 1}, read_timeout=10),
        )

    def answers(self):
        if not self.client.list_buckets()["Buckets"]:
            self.client.create_bucket(Bucket="cataract")
        self.client.put_object(Bucket="cataract", Key="ready", Body=b"ready")
        return self.client.delete_object(Bucket="cataract", Key="ready")


if __name__ == "__main__":
    with scratch() as folder, PostgreSQL(folder, folder, "fsync=off") as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": server.url}))
