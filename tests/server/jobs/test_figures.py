import pytest

from earmark.game.evidence import NO, YES
from earmark.server.jobs import figures as job
from earmark.server.jobs.learning import learn
from earmark.server.progress import unwatched
from earmark.server.store import figures, imported, moderation, tags
from support.stocked import stock
from support.studied import person, rows, say, tag_ids

WON = {"outcome": "won", "company": "stranger"}


def computed(campaign):
    learn(campaign)
    job.run(campaign, unwatched)
    with campaign.db.read() as connection:
        return figures.load(connection)


def of_tag(campaign, name):
    return next(row for row in rows(campaign, "tag_figures") if row.tag_id == tag_ids(campaign)[name])


def moderate(campaign, action, *arguments):
    owner = person(campaign, "Ada", "researcher")
    with campaign.db.write() as connection:
        action(connection, owner, *arguments)


def test_an_empty_campaign_has_empty_figures(any_campaign):
    found = computed(any_campaign)
    assert (found.people, found.coverage.clips, found.harvest.minutes, found.rounds) == (0, 0, 0, {})


def test_a_clip_is_covered_from_its_first_label_and_a_round_counts_once(any_campaign):
    campaign = stock(any_campaign, 4)
    a, b, c = (person(campaign) for _ in range(3))
    for game, (player, partner, at) in enumerate([(a, b, 1000), (b, a, 1000), (c, None, 5000)]):
        say(campaign, player, 1, "piano", at=at, partner_id=partner, game_id=game // 2, round=1, **WON)
        say(campaign, player, 2, "calm", source="verified", at=9000 + game)
    with campaign.db.write() as connection:
        drums = tags.ids_for(connection, ["drums"], imported=True)["drums"]
        imported.append(connection, [(clip, drums, None, YES, 1) for clip in (1, 3)], imported.TRUSTED)
    found = computed(campaign)
    assert {name: (counts[0], counts[-1]) for name, counts in found.coverage.sources.items()} == {
        "typed": (1, 1),
        "verified": (0, 1),
        "imported": (0, 1),
    }
    assert (found.coverage.labelled, found.coverage.clips, found.people) == (3, 4, 3)
    assert found.rounds == {"stranger": {"won": 2}}
    assert (found.harvest.minutes, found.harvest.words, found.harvest.labels, found.harvest.rates) == (3, 6, 2, [2])
    assert (found.categories["instrumentation"], found.categories["mood"]) == ((3, 0), (1, 0))


@pytest.mark.parametrize("known", [YES, NO])
def test_answering_a_check_settles_no_label(campaign, known):
    with stock(campaign).db.write() as connection:
        drums = tags.ids_for(connection, ["drums"], imported=True)["drums"]
        imported.append(connection, [(1, drums, None, known, 1)], imported.TRUSTED)
    say(campaign, person(campaign), 1, "drums", source="verified", answer=known)
    assert computed(campaign).harvest.labels == 0


def test_agreement_takes_each_persons_last_answer_and_follows_an_exclusion(campaign):
    a, b, contrary = (person(campaign) for _ in range(3))
    stock(campaign, 4)
    for clip, truth in enumerate([YES, NO, YES, NO], 1):
        for player, answer in [(a, -truth), (a, truth), (b, truth), (contrary, -truth)]:
            say(campaign, player, clip, "calm", source="verified", answer=answer)
    computed(campaign)
    assert of_tag(campaign, "calm").answer_alpha == pytest.approx(1 - 11 * 4 / 36)
    moderate(campaign, moderation.set_excluded, contrary, True)
    computed(campaign)
    assert (of_tag(campaign, "calm").answer_alpha, of_tag(campaign, "calm").answer_clips) == (1, 4)


def test_typing_agreement_ignores_echoes_and_rises_with_a_proposed_merge(campaign):
    stock(campaign, 2)
    a, b, copier = (person(campaign) for _ in range(3))
    say(campaign, a, 1, "guitar", **WON)
    say(campaign, b, 1, "guitars", **WON)
    say(campaign, a, 2, **WON)
    say(campaign, b, 2, **WON)
    say(campaign, copier, 2, "guitar", echo=True, **WON)
    ids = tag_ids(campaign)
    assert computed(campaign).merges == [(ids["guitars"], ids["guitar"], "spelling")]
    assert of_tag(campaign, "guitar").typing_alpha == 0
    moderate(campaign, moderation.merge, ids["guitars"], "guitar")
    assert not computed(campaign).merges
    assert of_tag(campaign, "guitar").typing_alpha == 1


def test_checks_are_marked_against_the_known_answer(any_campaign):
    campaign = stock(any_campaign, 2)
    player = person(campaign)
    for clip in (1, 2):
        say(campaign, player, clip, "calm", source="verified", chosen="known")
        moderate(campaign, moderation.set_known, clip, tag_ids(campaign)["calm"], YES if clip == 1 else NO)
    computed(campaign)
    row = next(row for row in rows(campaign, "player_figures") if row.player_id == player)
    assert (row.words, row.seconds, row.checked, row.correct) == (2, 60, 2, 1)
