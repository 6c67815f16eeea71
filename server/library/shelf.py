"""An audio import's bookkeeping: which files the campaign has already, and what the new clips are called.

Use it only while holding the collection's lock, as it reads the campaign once.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from earmark.game.evidence import YES
from earmark.server.library import limits
from earmark.server.library.analysis import Analysis, one_line
from earmark.server.library.clips import Listed
from earmark.server.library.folders import Found
from earmark.server.library.naming import FileIndex, one_file
from earmark.server.library.sheets import shown
from earmark.server.library.spellings import Spellings
from earmark.server.store import Campaign, Connection, clips, features, imported, tags, tracks
from earmark.server.store.clips import Clip, Description
from earmark.server.store.pacing import write_in_turns


class Shelf:
    def __init__(self, campaign: Campaign, rows: dict[Path, list[Listed]], *, genres: bool) -> None:
        self._database, self._rows, self._genres = campaign.db, rows, genres
        with campaign.db.read() as connection:
            known_tracks, known_clips = tracks.all_tracks(connection), clips.all_clips(connection)
        self._spelled = Spellings(campaign)
        self._by_digest = {track.digest: track for track in known_tracks}
        self._by_source = {track.source: track for track in known_tracks}
        self._by_name = {clip.description.name: clip for clip in known_clips}
        self._of_track: defaultdict[int | None, list[Clip]] = defaultdict(list)
        for clip in known_clips:
            self._of_track[clip.track_id].append(clip)
        self._awaiting = FileIndex(self._of_track[None])
        self._promised = {row.description.name for entries in rows.values() for row in entries}
        self._placed = {clip.description.name for clip in known_clips if clip.track_id is not None}
        self._first_with: dict[str, str] = {}
        self._changes: list[tuple[int, Description]] = []
        self._counts = Counter(added=0, present=0, copies=0, clips=0, labels=0)
        self._skipped: list[dict[str, str]] = []

    def summary(self) -> dict[str, Any]:
        return {**self._counts, "skipped": self._skipped}

    def skip(self, file: str, reason: str) -> None:
        self._skipped.append({"file": file, "reason": reason})

    def is_new(self, file: Found, digest: str) -> bool:
        """False for a file that is in the campaign, or is a copy of one that is or will be."""
        if (track := self._by_digest.get(digest)) is None:
            if digest in self._first_with:
                self.skip(file.label, f"a copy of {self._first_with[digest]}")
                return False
            self._first_with[digest] = file.label
            return True
        own = self._of_track[track.id]
        if track.source != file.path:
            if track.source.exists():
                self.skip(file.label, f"a copy of {own[0].description.path if own else shown(track.source.name)}")
                self._counts["copies"] += 1
                return False
            self._by_digest[digest] = track._replace(source=file.path)
            with self._database.write() as connection:
                tracks.relocate(connection, self._by_digest[digest])
        self._counts["present"] += 1
        self._adopt(own, self._rows.get(file.path, []))
        return False

    def redescribe(self) -> None:
        """Store what the table says anew about the files that were here already."""
        write_in_turns(self._database, self._changes, clips.describe, weight=4)

    def store(self, analysed: Sequence[tuple[Found, str, Analysis]]) -> None:
        if analysed:
            with self._database.write() as connection:
                for file, digest, analysis in analysed:
                    if not self._was_retagged(connection, file, digest, analysis):
                        self._add(connection, file, digest, analysis)

    def _adopt(self, own: list[Clip], rows: list[Listed]) -> None:
        for row in rows:
            clip = self._by_name.get(row.description.name) or (own[0] if len(own) == len(rows) == 1 else None)
            if clip in own and clip and (merged := row.description.over(clip.description)) != clip.description:
                self._changes.append((clip.id, merged))
                self._placed.add(merged.name)

    def _was_retagged(self, connection: Connection, file: Found, digest: str, analysis: Analysis) -> bool:
        """Editing a file's tags changes its bytes, but it is the same track."""
        if (track := self._by_source.get(file.path)) is None:
            return False
        before = [np.frombuffer(packed, features.STORED) for packed in tracks.fingerprints(connection, track.id)]
        if not any(np.allclose(old, new.features.ness, 1e-3, 1e-5) for old in before for new in analysis.clips):
            return False
        tracks.relocate(connection, track._replace(digest=digest))
        if own := self._of_track[track.id]:  # the tags only fill gaps, as a table may have given the rest
            clips.describe(connection, [(clip.id, clip.description.over(analysis.description)) for clip in own])
        self._counts["present"] += 1
        return True

    def _add(self, connection: Connection, file: Found, digest: str, analysis: Analysis) -> None:
        own = analysis.description._replace(path=file.label[-limits.TEXT_CHARACTERS :])
        wanted = self._descriptions(file, digest, len(analysis.clips))
        if taken := [new.name for new in wanted if new.name in self._placed]:
            self.skip(file.label, f"the clip {taken[0]!r} already has other audio")
            return
        if len(wanted) > len(analysis.clips):
            self.skip(file.label, f"too short for the {len(wanted)} clips that the table lists; give each a start")
            return
        described = [(self._by_name.get(new.name), new) for new in wanted]
        if new_ones := [new.over(own) for clip, new in described if clip is None]:
            clips.add(connection, new_ones)
        if changes := [(clip.id, new.over(clip.description).over(own)) for clip, new in described if clip]:
            clips.describe(connection, changes)
        ids = clips.ids_by_name(connection, [new.name for new in wanted])
        heard = [(ids[new.name], clip) for new, clip in zip(wanted, analysis.clips, strict=True)]
        track = tracks.add(connection, digest, file.path)
        tracks.place(connection, track.id, [(row, clip.start, clip.seconds) for row, clip in heard])
        for kind in analysis.clips[0].features._fields:
            features.save(connection, kind, [(row, getattr(clip.features, kind)) for row, clip in heard])
        if self._genres and analysis.genres:
            genres = tags.ids_for(connection, map(self._spelled, analysis.genres), imported=True).values()
            words = [(row, genre, None, YES, 1) for row, _ in heard for genre in genres]
            imported.append(connection, words, imported.TRUSTED)
            self._counts["labels"] += len(words)
        self._placed.update(ids)
        self._counts.update(added=1, clips=len(heard))

    def _descriptions(self, file: Found, digest: str, count: int) -> list[Description]:
        """Names come from the table, else from a clip that awaits this file, else from the file's own name."""
        given = [row.description for row in self._rows.get(file.path, [])]
        if not given and one_file(awaiting := self._awaiting.find(shown(file.path)) or self._awaiting.find(file.label)):
            given = [clip.description for clip in awaiting[:count] if clip.description.name not in self._placed]
        if len(given) >= count:
            return given
        first = given[0] if given else Description(one_line(Path(file.label).stem)[:200].strip() or digest[:8])
        for stem in (first.name, f"{first.name}-{digest[:8]}", digest):
            names = [stem] if count == 1 else [f"{stem}-{number}" for number in range(1, count + 1)]
            if all(map(self._is_free, names)):
                break
        if given:  # the clip that was asked for keeps its id, and the track's other clips are named after it
            names[0] = first.name
        return [first._replace(name=name) for name in names]

    def _is_free(self, name: str) -> bool:
        """A clip of this name that has neither audio nor a path is waiting for just this file."""
        clip = self._by_name.get(name)
        return name not in self._placed and name not in self._promised and not (clip and clip.description.path)
