"""Who vocalizes when, in the formats of the field's tools. A format is one module and a line in `READERS`."""

from vocalmark.annotations.placing import Placed, place
from vocalmark.annotations.read import READERS, Annotation, read_annotation
from vocalmark.annotations.write import write_annotation

__all__ = ["READERS", "Annotation", "Placed", "place", "read_annotation", "write_annotation"]
