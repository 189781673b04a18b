"""Who may see whom. Every query for patient data starts here."""

from typing import Self, TypeVar

from django.apps import apps
from django.db import connection, models
from django.db.models import Exists, OuterRef, Q

from programme.models import Staff
from programme.roles import Can

Row = TypeVar("Row", bound=models.Model)


class ClinicalQuerySet(models.QuerySet[Row]):
    """A model that does not reach its resident through `resident` names a `resident_path`."""

    def visible_to(self, staff: Staff) -> Self:
        if staff.can(Can.SEE_EVERYONE):
            return self.all()
        if not (staff.facility_id and staff.can(Can.SEE_RECORDS)):
            return self.none()
        path = getattr(self.model, "resident_path", "resident__")
        grants = apps.get_model("patients", "Grant").objects.filter(facility=staff.facility_id)
        if connection.vendor == "sqlite":  # it would list the whole union below, even for one row
            granted = Exists(grants.filter(resident=OuterRef(f"{path}id")))
            return self.filter(Q(**{f"{path}centre": staff.facility_id}) | granted)
        # No index serves that OR, which tells among a million residents. With UNION ALL,
        # PostgreSQL would expect 200 people, however many there are.
        own = apps.get_model("patients", "Resident").objects.filter(centre=staff.facility_id)
        either = own.values("pk").union(grants.values("resident"))
        return self.filter(**{f"{path}id__in": either})
