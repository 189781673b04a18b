from django.urls import include, path
from rest_framework.routers import SimpleRouter

from patients.papers.api import router as papers
from programme.access import public
from programme.rota.api import router as rota
from referral.analytics.api import router as analytics
from referral.api import cases, directory, examinations, home, residents
from referral.api.schema import Schema
from referral.care.api import router as care
from referral.surgery.api import router as surgery
from triage.learning.api import router as learning

router = SimpleRouter()
router.register("facilities", directory.Facilities, "facility")
router.register("staff", directory.Colleagues, "staff")
router.register("self-reports", home.SelfReports)
router.register("residents", residents.Residents)
router.register("examinations", examinations.Examinations)
router.register("photographs", examinations.Photographs)
router.register("cases", cases.Cases)

app_name = "api"
urlpatterns = [
    path("", include(router.urls)),
    path("", include(rota.urls)),
    path("", include(papers.urls)),
    path("", include(learning.urls)),
    path("", include(care.urls)),
    path("", include(analytics.urls)),
    path("", include(surgery.urls)),
    path("schema/", public(Schema.as_view()), name="schema"),
]
