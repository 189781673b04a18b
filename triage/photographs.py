"""Taking in a photograph. Grading follows in the background."""

import hashlib

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile, File
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.datastructures import MultiValueDict

from patients.directory.search import plain_id
from patients.models import Eye, Resident
from programme.audit import audit
from programme.background import hurry
from programme.errors import Conflict
from programme.models import Staff
from programme.originals import Damaged, open_original
from triage.assessing import assess
from triage.classifier.decode import MAX_BYTES, Header, PictureError, inspect
from triage.classifier.reading import CaptureMode
from triage.grading import grade_photographs
from triage.models import Examination, Photograph


def upload(
    actor: Staff, examination: Examination, eye: str, file: File[bytes], *, is_drawing: bool = False
) -> Photograph:
    """Once this returns, the picture will be graded or put before a doctor."""
    data, header = read_checked(file)
    check_identity(header, examination.resident, eye)

    photograph = Photograph(
        examination=examination,
        eye=eye,
        uploaded_by=actor,
        media_type=header.media_type,
        sha256=hashlib.sha256(data).hexdigest(),
        is_drawing=is_drawing,
    )
    # The file is stored first, so that no row ever names a file that is not there.
    name = f"{photograph.folder}/original.{header.extension}"
    photograph.original.save(name, ContentFile(data), save=False)
    try:
        with transaction.atomic():
            photograph.save(force_insert=True)
            audit(actor, "uploaded", photograph)
            hurry(grade_photographs)
    except IntegrityError:
        photograph.original.delete(save=False)
        return mend(actor, already_filed(photograph), data)
    return photograph


def read_checked(file: File[bytes]) -> tuple[bytes, Header]:
    data = file.read(MAX_BYTES + 1)
    try:
        return data, inspect(data)
    except PictureError as error:
        raise ValidationError(str(error)) from error


def check_identity(header: Header, resident: Resident, eye: str) -> None:
    if header.laterality and header.laterality != eye:
        raise ValidationError(f"This file is of the {header.laterality} eye, not the {eye}.")
    if header.patient_id and plain_id(header.patient_id) not in ids_of(resident):
        raise ValidationError(
            f"This file is for patient id {header.patient_id}, which is neither "
            "this resident's code nor their national id."
        )


def ids_of(resident: Resident) -> set[str]:
    """Codes and national ids, with those of the records that were merged into this one."""
    own = {resident.code, plain_id(resident.national_id)} - {""}
    return own.union(*map(ids_of, resident.merged.all()))


def already_filed(copy: Photograph) -> Photograph:
    first = Photograph.objects.get(sha256=copy.sha256)
    if first.examination_id != copy.examination_id:
        whose = "an earlier visit" if first.resident_id == copy.resident_id else "another person"
        raise Conflict(f"This picture is already filed under {whose}.")
    if first.eye != copy.eye:
        raise Conflict(f"This picture is already filed under the {Eye(first.eye).label.lower()}.")
    return first


def mend(actor: Staff, photograph: Photograph, data: bytes) -> Photograph:
    """Sending a picture again replaces an original that the store has lost or damaged."""
    try:
        open_original(photograph.original).close()
    except Damaged:
        storage, name = photograph.original.storage, str(photograph.original.name)
        storage.delete(name)
        name = storage.save(name, ContentFile(data))
        with transaction.atomic():
            stored = Photograph.objects.filter(pk=photograph.pk)
            stored.update(original=name)
            stored.filter(grading=None).update(due_at=timezone.now(), attempts=0)
            audit(actor, "mended", photograph)
            hurry(grade_photographs)
        photograph.refresh_from_db()
    return photograph


@transaction.atomic
def correct_mode(actor: Staff, photograph: Photograph, mode: CaptureMode) -> None:
    """The photograph is graded again as that mode, and the earlier grading is kept."""
    Photograph.objects.filter(pk=photograph.pk).update(
        corrected_mode=mode, due_at=timezone.now(), attempts=0
    )
    audit(actor, "mode_corrected", photograph, mode=mode)
    hurry(grade_photographs)


@transaction.atomic
def move(actor: Staff, photograph: Photograph, examination: Examination, eye: str) -> None:
    """File a photograph under another eye or visit, and assess both visits afresh."""
    source = photograph.examination
    if (source, photograph.eye) == (examination, eye):
        return
    for resident in sorted({source.resident, examination.resident}, key=lambda r: r.pk):
        resident.lock()
    unmoved = Photograph.objects.filter(pk=photograph.pk, examination=source, eye=photograph.eye)
    if not unmoved.update(examination=examination, eye=eye):
        raise Conflict("Somebody has already moved this photograph.")
    audit(actor, "moved_out", photograph, examination=source.pk, eye=photograph.eye)
    photograph.examination, photograph.eye = examination, eye
    audit(actor, "moved_in", photograph, examination=examination.pk, eye=eye)
    assess(source)
    assess(examination)


def upload_all(actor: Staff, examination: Examination, files: MultiValueDict) -> list[str]:
    """Take each eye's files from a form, and say which were refused, and why."""
    refusals = []
    for eye in Eye:
        for file in files.getlist(f"{eye}_photographs"):
            try:
                upload(actor, examination, eye, file)
            except ValidationError as refusal:
                refusals.append(f"{file.name}: {refusal.messages[0]}")
    return refusals
