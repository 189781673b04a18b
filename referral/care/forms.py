import uuid
from itertools import islice
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from patients.directory.search import MOST_WORDS, starts_with
from patients.forms import PinholeAcuityForm
from patients.models import Eye, Resident
from patients.models.resident import NameWord
from patients.names import search_key
from programme.forms import DateInput
from programme.models import Facility, Staff
from programme.roles import Can
from referral.care.capacity import clinics_for, openings
from referral.care.endings import RECALL_MONTHS
from referral.care.models import Check, Clinic, Operation
from referral.models import Referral
from referral.models.referral import ReferralQuerySet
from triage.models.fields import SERVICES

OPENINGS_SHOWN = 26


def endings(chosen: tuple[Referral.Ending, ...]) -> list[tuple[str, str]]:
    return [(ending.value, ending.label) for ending in chosen]


def named(typed: str) -> Q:
    """A code, or the start of each word of a name."""
    if holder := Resident.objects.with_code(typed).first():
        return Q(resident=holder.survivor)
    words = search_key(typed).split()[:MOST_WORDS]
    starting = (NameWord.objects.filter(starts_with(word)) for word in words)
    return Q(*(Q(resident__in=rows.values("resident")) for rows in starting)) or Q(pk=None)


class ReferralFilter(forms.Form):
    q = forms.CharField(label="Name or code", required=False, max_length=120)
    state = forms.ChoiceField(
        label="Stage",
        choices=[("", "Still open"), *Referral.State.choices, ("all", "All")],
        required=False,
    )
    service = forms.ChoiceField(choices=[("", "All"), *SERVICES], required=False)
    centre = forms.ModelChoiceField(Facility.objects.centres(), required=False, empty_label="All")

    def narrow(self, referrals: ReferralQuerySet) -> ReferralQuerySet:
        if not self.is_valid():
            return referrals.none()
        data = self.cleaned_data
        if data["q"]:
            referrals = referrals.filter(named(data["q"]))
        if data["service"]:
            referrals = referrals.filter(service=data["service"])
        if data["centre"]:
            referrals = referrals.filter(centre=data["centre"])
        if data["state"] == "all":
            return referrals.order_by("-created_at")
        chosen = referrals.filter(state=data["state"]) if data["state"] else referrals.open()
        ended = data["state"] and data["state"] not in Referral.OPEN
        return chosen.order_by("-created_at") if ended else chosen.in_turn()


class DayForm(forms.Form):
    day = forms.DateField(widget=DateInput(), initial=timezone.localdate)


class BookingForm(forms.Form):
    day = forms.DateField(widget=DateInput())

    def __init__(self, data: Any, referral: Referral) -> None:
        super().__init__(data)
        field, self.is_full = self.fields["day"], False
        if not clinics_for(referral):
            field.help_text = "This hospital has set no places. Enter a day agreed with it."
            return
        days: dict[str, str] = {}
        for day, clinic, places in islice(openings(referral), OPENINGS_SHOWN):
            label = f"{date_format(day, 'D j M Y')}, {clinic.starts_at:%H:%M} ({len(places)} free)"
            days.setdefault(day.isoformat(), label)
        field.widget, self.is_full = forms.Select(choices=days.items()), not days


class ListingForm(forms.Form):
    eye = forms.ChoiceField(choices=Eye, widget=forms.RadioSelect)


class DischargeForm(forms.Form):
    ending = forms.ChoiceField(
        label="Why", choices=endings(Referral.DISCHARGES), widget=forms.RadioSelect
    )
    recall_months = forms.IntegerField(
        label="Months until the centre recalls them",
        help_text="Leave it blank for no recall.",
        initial=RECALL_MONTHS,
        min_value=1,
        max_value=60,
        required=False,
    )


class ClosingForm(forms.Form):
    ending = forms.ChoiceField(
        label="Why", choices=endings(Referral.CLOSURES), widget=forms.RadioSelect
    )


class OperationForm(forms.ModelForm[Operation]):
    key = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput)
    eye = forms.ChoiceField(choices=Eye, widget=forms.RadioSelect)

    class Meta:
        model = Operation
        fields = ["eye", "day", "surgeon", "procedure", "implant_power", "complications", "note"]
        widgets = {"day": DateInput()}

    def __init__(self, data: Any, referral: Referral, staff: Staff) -> None:
        laser = referral.service == "capsule"
        initial = {"day": timezone.localdate(), "surgeon": staff}
        super().__init__(data, initial=initial | ({"procedure": "capsulotomy"} if laser else {}))
        surgeon: Any = self.fields["surgeon"]
        surgeon.queryset = Staff.objects.who_can(Can.OPERATE).filter(facility=referral.hospital)


class CheckForm(PinholeAcuityForm, forms.ModelForm[Check]):
    key = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput)
    second_eye = forms.BooleanField(label="List the other eye for surgery", required=False)

    class Meta:
        model = Check
        fields = ["day", "complications", "cause", "note"]
        widgets = {"day": DateInput()}

    def __init__(self, data: Any, operation: Operation, stage: str) -> None:
        super().__init__(data, instance=Check(stage=stage), initial={"day": timezone.localdate()})
        eye = operation.eye
        self.fields[f"{eye}_acuity"].required = True
        shown = ["key", "day", f"{eye}_acuity", f"{eye}_pinhole", "notation", "correction"]
        shown += ["complications", "cause", "second_eye"] if stage == "final" else ["complications"]
        self.fields = {name: self.fields[name] for name in [*shown, "note"]}


class ClinicForm(forms.ModelForm[Clinic]):
    class Meta:
        model = Clinic
        fields = ["purpose", "service", "weekday", "starts_at", "places", "reserved"]
        widgets = {"starts_at": forms.TimeInput({"type": "time"}, "%H:%M")}
