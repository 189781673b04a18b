"""Giving out slips, and filing a camera's pictures under the people who hold them."""

import hashlib
from datetime import datetime, time
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile, File
from django.db import IntegrityError, transaction
from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils import timezone

from patients.models import Resident
from programme.audit import audit
from programme.background import hurry
from programme.models import Staff
from programme.originals import open_original
from triage.camps.models import CameraFile, Camp, Slip
from triage.camps.tasks import draw_thumbnails
from triage.desk.forms import known_history, recent_report
from triage.examinations import examine
from triage.models import Examination, Findings, Photograph
from triage.photographs import read_checked, upload


@transaction.atomic
def open_camp(actor: Staff, camp: Camp) -> Camp:
    stored, created = Camp.objects.get_or_create(name=camp.name, day=camp.day, centre=camp.centre)
    if created:
        audit(actor, "opened", stored)
    return stored


@transaction.atomic
def give_slip(actor: Staff, camp: Camp, resident: Resident) -> Slip:
    Camp.objects.select_for_update().get(pk=camp.pk)
    if slip := camp.slips.filter(resident=resident).first():
        return slip
    last = camp.slips.aggregate(last=Max("number", default=0))["last"]
    slip = camp.slips.create(resident=resident, number=last + 1)
    audit(actor, "given", slip)
    return slip


def visits_at(camp: Camp) -> QuerySet[Examination]:
    return camp.centre.examinations.filter(examined_at__date=camp.day).order_by("-examined_at")


def slips_of(staff: Staff, camp: Camp) -> QuerySet[Slip]:
    """Each with the id and time of its examination, if there is one yet."""
    visit = visits_at(camp).filter(resident=OuterRef("resident"))[:1]
    slips = Slip.objects.visible_to(staff).filter(camp=camp).select_related("resident")
    return slips.annotate(
        examination_id=Subquery(visit.values("pk")),
        examined_at=Subquery(visit.values("examined_at")),
    )


def stage(actor: Staff, camp: Camp, name: str, file: File[bytes]) -> None:
    """Keep a picture until it is matched. One that is already here or filed is passed over."""
    data, header = read_checked(file)
    sha256 = hashlib.sha256(data).hexdigest()
    if Photograph.objects.filter(sha256=sha256, examination__in=visits_at(camp)).exists():
        return
    staged = CameraFile(
        camp=camp,
        name=name[-255:],
        sha256=sha256,
        taken_at=header.taken_at and timezone.make_aware(header.taken_at),
        laterality=header.laterality,
        patient_id=header.patient_id[:64],
    )
    name = f"camps/{staged.pk.hex}.{header.extension}"
    staged.original.save(name, ContentFile(data), save=False)
    try:
        with transaction.atomic():
            staged.save(force_insert=True)
            audit(actor, "uploaded", staged)
            hurry(draw_thumbnails)
    except IntegrityError:
        staged.original.delete(save=False)


def file_under(actor: Staff, staged: CameraFile, slip: Slip, eye: str) -> None:
    with open_original(staged.original) as file:
        upload(actor, visit_of(actor, slip), eye, file)
    remove(actor, staged, "filed")


@transaction.atomic
def visit_of(actor: Staff, slip: Slip) -> Examination:
    """Somebody photographed but never examined gets a visit, which a doctor must then read."""
    resident, camp = slip.resident, slip.camp
    resident.lock()
    if visit := visits_at(camp).filter(resident=resident).first():
        return visit
    if camp.day > timezone.localdate():
        raise ValidationError("This camp's day has not come yet.")
    noon = timezone.make_aware(datetime.combine(camp.day, time(12)))
    findings = Findings(**known_history(resident, recent_report(resident)))
    return examine(actor, resident, findings, [], id=uuid4(), examined_at=noon)


def remove(actor: Staff, staged: CameraFile, verb: str = "discarded") -> None:
    with transaction.atomic():
        audit(actor, verb, staged)
        CameraFile.objects.filter(pk=staged.pk).delete()
    staged.original.delete(save=False)
    staged.thumbnail.delete(save=False)
