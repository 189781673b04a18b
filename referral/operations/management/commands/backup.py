from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from referral.operations.backups import back_up
from referral.operations.services import require_schema


class Command(BaseCommand):
    help = "Write the database and every stored file to one zip file. The site can stay up."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, metavar="FILE", help="a new file")

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["path"])
        if path.exists():
            raise CommandError(f"{path} exists already. Name a new file.")
        require_schema()
        try:
            manifest = back_up(path)
        except OSError as error:
            raise CommandError(f"No backup was made: {error.strerror}.") from error
        rows = sum(manifest["rows"].values())
        self.stdout.write(f"Wrote {rows:,} rows and {manifest['files']:,} files to {path}.")
        if faults := len(manifest["missing"] + manifest["changed"]):
            raise CommandError(f"{faults:,} files were missing or damaged. `verify` lists them.")
