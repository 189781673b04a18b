"""A backup is one zip file: `manifest.json`, `tables/*.jsonl` and `files/`. Both ways stream."""

import hashlib
import json
import os
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone
from django.utils.crypto import salted_hmac
from tqdm import tqdm

from patients.models import Resident
from programme.models import Staff
from referral.config import environment
from referral.operations import tables
from referral.operations.files import stored_files

FORMAT = 1
FILES, KEY = "files/", "secret_key"


class BadBackup(Exception):
    pass


def key_mark() -> str:
    """Tells whether SECRET_KEY is the same, and nothing else about it."""
    return salted_hmac("backup", "", algorithm="sha256").hexdigest()[:16]


def entry_for(model: type[Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def back_up(path: Path) -> dict[str, Any]:
    """Returns the manifest. The file appears only when it is whole, and only its owner reads it."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            manifest = write(file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return manifest


def write(file: IO[bytes]) -> dict[str, Any]:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with tables.snapshot():
            made_at = timezone.now()
            rows = {m._meta.label_lower: write_table(archive, m) for m in tables.models()}
            files = sorted({stored.name: stored.sha256 for stored in stored_files()}.items())
        missing, changed = [], []
        for name, sha256 in tqdm(files, unit="file", leave=False, disable=None):
            try:
                if sha256 not in ("", write_file(archive, name)):
                    changed.append(name)
            except FileNotFoundError:
                missing.append(name)
        manifest = {
            "format": FORMAT,
            "made_at": made_at.isoformat(),
            "key": key_mark(),
            "migrations": MigrationLoader(None).graph.leaf_nodes(),
            "rows": rows,
            "files": len(files) - len(missing),
            "missing": missing,
            "changed": changed,
        }
        if not environment.text("SECRET_KEY"):  # nobody chose it, so nobody else has kept it
            archive.writestr(KEY, settings.SECRET_KEY)
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
    return manifest


def write_table(archive: ZipFile, model: type[Model]) -> int:
    with archive.open(entry_for(model), "w", force_zip64=True) as entry:
        return sum(1 for line in tables.dump(model) if entry.write(line)) - 1


def write_file(archive: ZipFile, name: str) -> str:
    """Returns the hash of what it wrote."""
    source, digest = default_storage.open(name), hashlib.sha256()
    # A bare ZipInfo is stored as it is. Pictures and video are compressed already.
    with source, archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as entry:
        for chunk in source.chunks(1 << 20):
            digest.update(chunk)
            entry.write(chunk)
    return digest.hexdigest()


def restore(path: Path) -> dict[str, Any]:
    """Returns the manifest. If it fails, the database is left empty and it can be run again."""
    try:
        with ZipFile(path) as archive:
            manifest = manifest_of(archive)
            if holds_a_programme():
                raise BadBackup("This database already holds a programme. Use an empty one.")
            registry = tables.migrate_to([(app, name) for app, name in manifest["migrations"]])
            read_files(archive)
            read_key(archive)
            read_tables(archive, tables.models(registry))
    except (BadZipFile, zlib.error, EOFError, KeyError, json.JSONDecodeError) as error:
        raise BadBackup("That file is damaged, cut short or not a backup.") from error
    call_command("migrate", verbosity=0)  # from the backup's release to this one
    return manifest


def holds_a_programme() -> bool:
    present = connection.introspection.table_names()
    return any(m._meta.db_table in present and m.objects.exists() for m in (Staff, Resident))


def manifest_of(archive: ZipFile) -> dict[str, Any]:
    manifest, known = json.loads(archive.read("manifest.json")), MigrationLoader(None).graph
    if manifest["format"] > FORMAT or any(tuple(m) not in known for m in manifest["migrations"]):
        raise BadBackup("That backup was made by a later release. Upgrade, then restore it.")
    return manifest


def read_key(archive: ZipFile) -> None:
    if KEY in archive.namelist() and not environment.text("SECRET_KEY"):
        settings.SECRET_KEY = archive.read(KEY).decode()
        (settings.DATA_DIR / KEY).write_text(settings.SECRET_KEY)


def read_files(archive: ZipFile) -> None:
    entries = [e for e in archive.infolist() if e.filename.startswith(FILES) and not e.is_dir()]
    for entry in tqdm(entries, unit="file", leave=False, disable=None):
        name = entry.filename.removeprefix(FILES)
        # Copied out first, which checks it, so a damaged copy never replaces a good file.
        with archive.open(entry) as source, tempfile.SpooledTemporaryFile(16 << 20) as checked:
            shutil.copyfileobj(source, checked, 1 << 20)
            default_storage.delete(name)
            default_storage.save(name, File(checked))


@transaction.atomic
def read_tables(archive: ZipFile, models: list[type[Model]]) -> None:
    tables.empty(models)  # a site that was started once has written its default guideline
    for model in tqdm(models, unit="table", leave=False, disable=None):
        with archive.open(entry_for(model)) as lines:
            tables.load(model, lines)
    connection.check_constraints()
    tables.settle(models)
