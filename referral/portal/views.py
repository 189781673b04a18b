from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from patients.directory.qr import qr_code
from patients.models import Resident
from programme.forms import refusals_on
from referral.care.texts import when_and_where
from referral.portal import consent
from referral.portal.export import archive
from referral.portal.opening import own_record
from referral.portal.photographs import PhotographForm, add_photograph
from referral.portal.standing import standing_of


@own_record
def show(request: HttpRequest, resident: Resident) -> HttpResponse:
    appointments = resident.appointments.upcoming().select_related("hospital").order_by("day")
    context = {
        "resident": resident,
        "withdrawn": resident.has_withdrawn,
        "standing": standing_of(resident),
        "appointments": [(when_and_where(each), each.hospital) for each in appointments],
        "qr": qr_code(resident),
    }
    return render(request, "portal/show.html", context)


@own_record
def photograph(request: HttpRequest, resident: Resident) -> HttpResponse:
    form = PhotographForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            add_photograph(resident, form.cleaned_data["eye"], form.cleaned_data["picture"])
            messages.success(request, _("Saved. Staff will see the photograph when you visit."))
            return redirect("portal:show")
    hint = _(
        "Ask somebody to photograph the open eye in good light, from about 15 cm. "
        "Staff might not see it until you visit, so do not wait for an answer."
    )
    return ask(request, _("Add a photograph of an eye"), hint, form)


@own_record
def choices(request: HttpRequest, resident: Resident) -> HttpResponse:
    initial = {"choice": consent.current_choice(resident)}
    form = consent.ChoicesForm(request.POST or None, initial=initial)
    if form.is_valid():
        if form.cleaned_data["choice"] == "withdrawn":
            consent.withdraw(resident)
        else:
            consent.take_part(resident, learning=form.cleaned_data["choice"] == "learning")
        messages.success(request, _("Your choice is saved."))
        return redirect("portal:show")
    hint = _("Withdrawing does not erase your record. To have it erased, ask at your centre.")
    return ask(request, _("Change or withdraw your consent"), hint, form)


@own_record
def download(request: HttpRequest, resident: Resident) -> StreamingHttpResponse:
    saved = {"Content-Disposition": f'attachment; filename="{resident.code}.zip"'}
    return StreamingHttpResponse(archive(resident), content_type="application/zip", headers=saved)


def ask(request: HttpRequest, title: str, hint: str, form: object) -> HttpResponse:
    context = {"title": title, "hint": hint, "form": form, "back": reverse("portal:show")}
    return render(request, "home/question.html", context)
