from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from patients.models import Resident
from patients.papers import services
from patients.papers.forms import ConfirmForm, UploadForm
from patients.papers.models import Medicine, Paper
from programme.access import StaffRequest, requires
from programme.audit import audit
from programme.components import page_of
from programme.errors import Conflict
from programme.forms import refusals_on
from programme.models import Staff
from programme.originals import open_original
from programme.roles import Can


def paper_for(staff: Staff, id: UUID) -> Paper:
    return get_object_or_404(Paper.objects.visible_to(staff).select_related("resident"), pk=id)


def original_response(staff: Staff, paper: Paper) -> FileResponse:
    audit(staff, "downloaded", paper)
    file = open_original(paper.original)
    return FileResponse(file, as_attachment=True, content_type="application/octet-stream")


def page_response(paper: Paper, number: int) -> FileResponse:
    page = get_object_or_404(paper.pages, number=number)
    return FileResponse(page.picture.open(), content_type="image/jpeg")


@requires(Can.ADD_PAPERS)
def add(request: StaffRequest, id: UUID) -> HttpResponse:
    resident = get_object_or_404(Resident.objects.visible_to(request.user), pk=id)
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect(services.add_paper(request.user, resident, **form.cleaned_data))
    context = {
        "title": f"Add a paper for {resident}",
        "intro": "You will check what was read before anything joins the record.",
        "form": form,
        "action": "Read it",
        "back": resident.get_absolute_url(),
    }
    return render(request, "form_page.html", context)


@requires(Can.SEE_RECORDS)
def of_resident(request: StaffRequest, id: UUID) -> HttpResponse:
    resident = get_object_or_404(Resident.objects.visible_to(request.user), pk=id)
    audit(request.user, "viewed", resident)
    page = page_of(request, resident.papers.defer("text", "findings").order_by("-created_at"))
    return render(request, "papers/list.html", {"resident": resident, "page": page})


@requires(Can.SEE_RECORDS)
def show(request: StaffRequest, id: UUID) -> HttpResponse:
    paper = paper_for(request.user, id)
    context = {"paper": paper, "resident": paper.resident, "pages": list(paper.pages.all())}
    if paper.state == Paper.State.WAITING:
        response = render(request, "papers/show.html", context)
        response["Refresh"] = "1"
        return response
    may_confirm = request.user.can(Can.ADD_PAPERS)
    if request.method == "POST" and not may_confirm:
        raise PermissionDenied
    if request.method == "POST" and not paper.needs_checking:
        messages.warning(request, "This paper had already been dealt with. Nothing was changed.")
    form = (
        ConfirmForm(paper, request.POST or None) if paper.needs_checking and may_confirm else None
    )
    if form and form.is_valid():
        with refusals_on(form):
            services.confirm(request.user, paper, **form.confirmed())
            messages.success(request, f"The {str(paper).lower()} is now in the record.")
            return redirect(paper.resident)
        paper.refresh_from_db()
    audit(request.user, "viewed", paper)
    return render(request, "papers/show.html", context | {"form": form})


@requires(Can.ADD_PAPERS)
@require_POST
def discard(request: StaffRequest, id: UUID) -> HttpResponse:
    paper = paper_for(request.user, id)
    try:
        services.discard(request.user, paper)
        messages.success(request, f"The {str(paper).lower()} was discarded.")
    except Conflict as conflict:
        messages.warning(request, conflict.messages[0])
    return redirect(paper.resident)


@requires(Can.ADD_PAPERS)
@require_POST
def stop(request: StaffRequest, id: UUID) -> HttpResponse:
    medicine = get_object_or_404(Medicine.objects.visible_to(request.user), pk=id)
    services.stop_medicine(request.user, medicine)
    messages.success(request, f"Recorded that {medicine} was stopped.")
    return redirect(medicine.resident)


@requires(Can.SEE_RECORDS)
def original(request: StaffRequest, id: UUID) -> FileResponse:
    return original_response(request.user, paper_for(request.user, id))


@requires(Can.SEE_RECORDS)
def page(request: StaffRequest, id: UUID, number: int) -> FileResponse:
    return page_response(paper_for(request.user, id), number)
