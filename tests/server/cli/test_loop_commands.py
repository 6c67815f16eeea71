import json

import pytest

from support.taught import Taught, genre_of


def test_plan_needs_no_campaign_and_states_its_assumptions(earmark, tmp_path):
    assert "--clips" in earmark("plan", ok=False).output
    few, many = (
        json.loads(earmark("plan", "--clips", 5000, "--people", n, "--wage", 10, "--json").stdout) for n in (30, 200)
    )
    assert 0 < few["coverage"] < many["coverage"] < 1
    assert few["target_cost"] == pytest.approx(10 * few["target_hours"])
    enough = json.loads(earmark("plan", "--clips", 5000, "--people", few["target_people"], "--json").stdout)
    assert enough["coverage"] == pytest.approx(few["target"], abs=0.01)
    assert earmark("plan", "--clips", 5000).stdout.count("(assumed)") == 6
    assert not (tmp_path / "data").exists()


def test_plan_counts_what_is_covered_and_uses_the_campaigns_own_rates(campaign, earmark):
    taught = Taught(campaign, clips=60)
    for clip in range(1, 31):
        taught.describe(clip, {clip % 6 + 1: [genre_of(clip)], clip % 5 + 7: [genre_of(clip)]})
    earmark("learn")
    text = earmark("plan", "--target", 0.4).stdout
    assert "50% of them with a label" in text
    assert "has been reached" in text
    assert "26 s, with its reveal (measured here)" in text


def test_simulate_plots_and_leaves_the_campaign_as_it_was(campaign, earmark):
    taught = Taught(campaign)
    assert "needs 10 clips" in earmark("simulate", ok=False).output
    taught.trust([(clip, genre_of(clip)) for clip in range(1, 25)])
    before = earmark("status", "--json").stdout
    result = json.loads(
        earmark("simulate", "--listens", 1, "--players", 6, "--cheat", "random", "--parts", "--json").stdout
    )
    assert {"Earmark: labels", "Sordo's loop", "+ chosen clips"} <= {
        row["method"] for row in result["tables"]["needed"]
    }
    assert "(simulated)" in (campaign.folder / "simulation.html").read_text()
    assert earmark("status", "--json").stdout == before


def test_simulate_draws_real_answers_and_names_a_bad_one(campaign, earmark, tmp_path):
    Taught(campaign)
    table = tmp_path / "answers.csv"
    table.write_text("clip_id,calm,sad\n" + "".join(f"c{n},{n % 2},{1 - n % 2}\n" for n in range(1, 21)) * 6)
    assert json.loads(earmark("simulate", "--answers", table, "--listens", 0.5, "--json").stdout)["clips"] == 20
    table.write_text("clip_id,calm\nc1,1\nc1,much\n")
    assert "row 3" in earmark("simulate", "--answers", table, ok=False).output


def test_evaluate_consensus_beats_a_majority_that_always_says_yes(earmark, tmp_path):
    votes, truth = tmp_path / "votes.csv", tmp_path / "truth.csv"
    answers = {f"c{n}": "yes" if n % 2 else "no" for n in range(40)}
    said = [f"{clip},loud,p{n},{answer if n < 3 else 'yes'}" for clip, answer in answers.items() for n in range(7)]
    votes.write_text("\n".join(["clip_id,tag,player,answer", *said]))
    truth.write_text("\n".join(["clip_id,tag,answer", "other,loud,no", *(f"{c},loud,{a}" for c, a in answers.items())]))
    earmark("import", "votes", votes)
    result = json.loads(earmark("evaluate", "consensus", "--truth", truth, "--json").stdout)
    assert (result["majority"], result["accuracy"], result["judged"], result["without_evidence"]) == (0.5, 1, 40, 1)
    truth.write_text("clip_id,tag,answer\nc1,loud,perhaps\n")
    assert "row 2" in earmark("evaluate", "consensus", "--truth", truth, ok=False).output


def test_evaluate_consensus_scores_a_forced_choice_by_clip(earmark, tmp_path):
    votes, truth = tmp_path / "votes.csv", tmp_path / "truth.csv"
    votes.write_text("clip_id,tag,player\na,rock,1\na,rock,2\nb,jazz,1\nb,jazz,2\nc,jazz,1\nc,jazz,2\nd,rock,1\n")
    truth.write_text("clip_id,tag\na,rock\nb,jazz\nc,rock\nd,rock\n")
    earmark("import", "votes", votes)
    assert json.loads(earmark("evaluate", "consensus", "--truth", truth, "--json").stdout)["accuracy"] == 0.75
    truth.write_text("clip_id,tag\nx,rock\n")
    assert "nobody has spoken" in earmark("evaluate", "consensus", "--truth", truth, ok=False).output
