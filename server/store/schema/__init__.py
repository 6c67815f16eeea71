"""The tables, by area. A change here needs a migration; a test compares the two."""

from earmark.server.store.schema import collection, derived, operation, people, play, testimony
from earmark.server.store.schema.base import metadata

__all__ = ["collection", "derived", "metadata", "operation", "people", "play", "testimony"]
