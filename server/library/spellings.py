"""Imported tags that differ only in letter case are one tag."""

from earmark.server.store import Campaign, tags


class Spellings:
    """The campaign's spelling, or else the first one met. Two that the vocabulary already holds stay apart."""

    def __init__(self, campaign: Campaign) -> None:
        with campaign.db.read() as connection:
            names = [tag.name for tag in tags.all_tags(connection)]
        self._known = set(names)
        self._first = {name.casefold(): name for name in reversed(names)}

    def __call__(self, name: str) -> str:
        return name if name in self._known else self._first.setdefault(name.casefold(), name)
