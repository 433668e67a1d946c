"""The public consultation class."""

from typing import TYPE_CHECKING

from casuist.consultation.record_consultation import RecordConsultation

if TYPE_CHECKING:
    from casuist.domain.facade import Domain  # noqa: F401  The base class names it.


class Consultation(RecordConsultation["Domain"]):
    """A guided consultation of a `Domain`."""
