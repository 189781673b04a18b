from collections import Counter
from collections.abc import Iterator
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from patients.models import Resident
from programme.access import StaffRequest, requires
from programme.audit import audit
from programme.components import page_of
from programme.forms import refusals_on
from programme.models import Facility, Staff
from programme.roles import Can
from referral import exports
from referral.calls import lists
from referral.calls.calling import record_call
from referral.calls.forms import CallForm, ListFilter
from referral.calls.models import Call, Reason
from referral.calls.overdue import unsent_texts

FEW_CENTRES = 10
HEADER = ("Code", "Name", "Age", "Sex", "Phone", "Village", "Address", "Health worker", "Escort",
          "Centre", "Priority", "Reasons", "Since")  # fmt: skip


def people_of(staff: Staff, centre: Facility | None) -> list[QuerySet[Resident]]:
    """A centre answers for its own residents. Those with no centre are on every list."""
    visible = Resident.objects.visible_to(staff)
    centre = centre if staff.can(Can.SEE_EVERYONE) else staff.facility
    if centre is None or centre.kind != Facility.Kind.CENTRE:
        return [visible]
    unplaced = list(visible.filter(centre=None).values_list("pk", flat=True))
    # Apart, since one query for either takes half as long again.
    return [Resident.objects.filter(centre=centre), Resident.objects.filter(pk__in=unplaced)]


def chosen_filter(request: StaffRequest) -> ListFilter:
    """The manager of a large programme starts with one centre, since all would be a long wait."""
    data = request.GET.dict()
    if "centre" not in data and request.user.can(Can.SEE_EVERYONE):
        centres = list(Facility.objects.centres().values_list("pk", flat=True)[: FEW_CENTRES + 1])
        data["centre"] = str(centres[0]) if len(centres) > FEW_CENTRES else ""
    form = ListFilter(data, request.user)
    if not form.is_valid():
        raise Http404
    return form


@requires(Can.CALL)
def show_list(request: StaffRequest, at_home: bool = False) -> HttpResponseBase:
    form = chosen_filter(request)
    centre, reason = form.cleaned_data.get("centre"), form.cleaned_data["reason"]
    to_call, to_visit = lists.split_by_phone(lists.overdue(*people_of(request.user, centre)))
    everyone = to_visit if at_home else to_call
    entries = [entry for entry in everyone if not reason or reason in entry.since]
    if exports.wanted(request):
        return exports.download(
            request, "home-visits" if at_home else "calls", HEADER, rows(entries)
        )
    counts = Counter(reason for entry in everyone for reason in entry.since)
    page = page_of(request, entries)
    whole = at_home and "whole" in request.GET  # for printing
    shown = entries if whole else list(page)
    if at_home:
        lists.add_texts(shown)
    context = {
        "form": form,
        "centre": centre or request.user.facility,
        "reason": reason,
        "counts": [(each, counts[each]) for each in Reason if counts[each]],
        "to_call": len(to_call),
        "to_visit": len(to_visit),
        "at_home": at_home,
        "page": None if whole else page,
        "people": list(lists.with_residents(shown)),
    }
    return render(request, "calls/visits.html" if at_home else "calls/calls.html", context)


def rows(entries: list[lists.Entry]) -> Iterator[list[exports.Cell]]:
    for entry, person in lists.with_residents(entries):
        yield [
            person.spaced_code,
            person.name,
            person.age,
            person.get_sex_display(),
            person.phone,
            person.village,
            person.address,
            person.health_worker,
            person.escort,
            str(person.centre or ""),
            "Yes" if entry.priority else "No",
            "; ".join(reason.label for reason in entry.reasons),
            min(entry.since.values()),
        ]


@requires(Can.CALL)
def call(request: StaffRequest, id: UUID) -> HttpResponse:
    resident = get_object_or_404(Resident.objects.visible_to(request.user), pk=id).survivor
    entry = next(iter(lists.overdue(Resident.objects.filter(pk=resident.pk))), None)
    initial = {"reason": entry.reasons[0]} if entry else {}
    form = CallForm(request.POST or None, instance=Call(resident=resident), initial=initial)
    back = reverse(
        "calls:visits" if "at_home" in request.GET else "calls:list",
        query={name: request.GET[name] for name in ("centre", "reason") if name in request.GET},
    )
    if form.is_valid():
        with refusals_on(form):
            form.instance.id = form.cleaned_data["key"]
            record_call(request.user, form.instance)
            messages.success(request, f"Recorded for {resident}: {str(form.instance).lower()}.")
            return redirect(back)
    audit(request.user, "viewed", resident)
    context = {
        "resident": resident,
        "entry": entry,
        "form": form,
        "back": back,
        "unsent": unsent_texts().filter(resident_id=resident.pk).order_by("created_at"),
        "calls": resident.calls.select_related("caller")[:20],
    }
    return render(request, "calls/call.html", context)
