"""Runs one lane's jobs. Any number of workers may run, on any machines that share the campaign.

A job belongs to whoever holds its lock. The lock dies with its holder, so a job that a dead worker left `running` is
taken up by the next one that looks.
"""

import logging
import pkgutil
import time
from contextlib import closing
from typing import NoReturn

from earmark.server.errors import InputError
from earmark.server.jobs import KINDS
from earmark.server.store import Campaign, jobs, revisions, settings
from earmark.server.store.database import StoreUnavailable
from earmark.server.store.locks import Locks

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
RETRY_SECONDS = 30  # before a standing job that failed is tried again
LONGEST_REST_SECONDS = 30
MOST_ATTEMPTS = 5  # a job that keeps killing its worker must not block its lane for ever
PROGRESS_SECONDS = 1


class Lane:
    def __init__(self, campaign: Campaign, name: str) -> None:
        self._campaign = campaign
        self._kinds = [kind for kind, about in KINDS.items() if about.lane == name]
        self._rests_until: dict[str, float] = {}

    def run(self) -> NoReturn:
        while True:
            try:
                with closing(self._campaign.locks()) as locks:
                    while True:
                        if not self.work(locks):
                            time.sleep(POLL_SECONDS)
            except StoreUnavailable as error:
                log.error("%s", error)
                time.sleep(2)

    def work(self, locks: Locks) -> bool:
        """Run one job, if there is one for us."""
        self._queue_standing(locks)
        with self._campaign.db.read() as connection:
            waiting = jobs.unfinished(connection, self._kinds)
        for job in waiting:
            # Two runs of one standing job would write over each other.
            lock = f"job-{job.kind}" if KINDS[job.kind].follows else f"job-{job.id}"
            if locks.take(lock):
                try:
                    self._run(job)
                finally:
                    locks.release(lock)
                return True
        return False

    def _queue_standing(self, locks: Locks) -> None:
        for kind in self._kinds:
            rested = time.monotonic() >= self._rests_until.get(kind, 0)
            if KINDS[kind].follows and rested and self._is_behind(kind) and locks.take(f"job-{kind}"):
                try:
                    with self._campaign.db.write() as connection:
                        if not jobs.unfinished(connection, [kind]):
                            jobs.enqueue(connection, kind)
                finally:
                    locks.release(f"job-{kind}")

    def _is_behind(self, kind: str) -> bool:
        with self._campaign.db.read() as connection:
            now = revisions.current(connection)
            return bool(settings.read_value(connection, f"seen:{kind}") != [now[name] for name in KINDS[kind].follows])

    def _run(self, job: jobs.Job) -> None:
        kind = KINDS[job.kind]
        with self._campaign.db.write() as connection:
            if not jobs.begin(connection, job.id):
                return
            before = revisions.current(connection)
        began = time.process_time()
        result, error = self._attempt(job)
        rest = max(kind.rest_seconds, min(kind.rest_seconds * (time.process_time() - began), LONGEST_REST_SECONDS))
        with self._campaign.db.write() as connection:
            jobs.finish(connection, job.id, result=result, error=error)
            if kind.follows:
                jobs.forget_older(connection, job.kind, job.id)
                if not error:
                    settings.write_value(connection, f"seen:{job.kind}", [before[name] for name in kind.follows])
        self._rests_until[job.kind] = time.monotonic() + (RETRY_SECONDS if error else rest)

    def _attempt(self, job: jobs.Job) -> tuple[object, str]:
        if job.attempts >= MOST_ATTEMPTS:
            return None, f"The worker died {job.attempts} times during this job. Is there enough memory?"
        noted_at = time.monotonic()

        def progress(done: int, total: int) -> None:
            nonlocal noted_at
            if time.monotonic() - noted_at >= PROGRESS_SECONDS:
                with self._campaign.db.write() as connection:
                    jobs.note_progress(connection, job.id, done, total)
                noted_at = time.monotonic()

        try:
            return pkgutil.resolve_name(KINDS[job.kind].function)(self._campaign, progress, **job.arguments), ""
        except StoreUnavailable:
            raise  # the job stays unfinished, and runs again when the database is back
        except InputError as error:
            return None, str(error)
        except Exception as error:
            log.exception("Job %d (%s) failed.", job.id, job.kind)
            return None, f"{type(error).__name__}: {error}"
