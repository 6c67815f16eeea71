import csv
import io
import zipfile

import pytest

from earmark.server.export.options import SOURCES
from earmark.server.store import archives
from support.site import client_for
from support.stocked import stock
from support.studied import person, rows, say, submit, work


@pytest.fixture
def client(campaign):
    stock(campaign, 3)
    for _ in range(3):
        player = person(campaign)
        say(campaign, player, 1, "piano", outcome="won", company="stranger")
        say(campaign, player, 2, "calm", source="solo")
    return client_for(campaign, "researcher")


def ask(client, **form):
    return submit(
        client, "/research/export", **{"next": "/research/export", "format": "csv", "sources": list(SOURCES), **form}
    )


def export(client, campaign, **form):
    ask(client, **form)
    job = rows(campaign, "jobs")[-1].id
    work(campaign, "files")
    with client.get(f"/research/export/{job}/download") as response:
        assert response.status_code == 200, rows(campaign, "jobs")[-1]
        return response.data


def labelled(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        return {row["tag"] for row in csv.DictReader(io.StringIO(files.read("labels.csv").decode()))}


def test_the_same_data_gives_the_same_archive_and_only_the_newest_are_kept(client, campaign):
    assert len({export(client, campaign) for _ in range(archives.KEPT + 1)}) == 1
    assert len(list(archives.folder(campaign).iterdir())) == archives.KEPT
    first = next(job.id for job in rows(campaign, "jobs") if job.kind == "export")
    assert client.get(f"/research/export/{first}/download").status_code == 410


def test_an_export_reflects_its_filters_and_a_step_taken_just_before(client, campaign):
    assert labelled(export(client, campaign)) == {"piano", "calm"}
    assert labelled(export(client, campaign, sources=["solo"])) == {"calm"}
    client.post("/research/tags/2/block", data={"to": "on"})
    assert labelled(export(client, campaign)) == {"piano"}


def test_the_page_says_what_a_format_could_not_hold(client, campaign):
    export(client, campaign, format="magnatagatune")
    assert "Labels left out" in client.get("/research/export").text


@pytest.mark.parametrize(
    ("form", "cause"),
    [({"min_confidence": "2"}, "min_confidence"), ({"format": "zip"}, "format"), ({"sources": []}, "at least one")],
)
def test_a_bad_choice_is_named_and_queues_nothing(client, campaign, form, cause):
    assert cause in ask(client, **form)
    assert "export" not in [job.kind for job in rows(campaign, "jobs")]
