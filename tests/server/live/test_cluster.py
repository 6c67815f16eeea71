"""Two real nodes on PostgreSQL and Redis, with no sticky sessions."""

from contextlib import closing

from earmark.server.store import Campaign
from support.player import Player, begin_round, guest
from support.records import logged_ids, selected, typed
from support.server import Server
from support.stocked import stock


def test_players_on_two_nodes_are_paired_and_outlive_the_node_that_ran_their_game(tmp_path, postgres, redis_url):
    servers = {"EARMARK_DATABASE_URL": postgres(), "EARMARK_REDIS_URL": redis_url}
    with (
        closing(stock(Campaign(tmp_path / "data", servers["EARMARK_DATABASE_URL"]))) as campaign,
        Server(campaign.folder, "--no-worker", **servers) as first,
        Server(campaign.folder, "--no-worker", **servers) as second,
        Player(first.url, guest(second.url)) as ann,
        Player(second.url, guest(first.url)) as bob,
    ):
        ann.ask_to_play()
        ann.event("lobby", state="waiting")
        bob.ask_to_play()
        assert begin_round(ann, bob)[0]["company"] == "stranger"
        game = ann.view["game"]
        bob.move("say", tag="piano")
        ann.move("say", tag="drums")
        assert bob.until(lambda: bob.round["partner"]["tags"]) == ["drums"]
        assert selected(campaign, "SELECT node FROM games") == [(1,)]

        first.kill()
        during = bob.message("say", tag="violin")
        assert bob.send(during)["round"]["me"]["tags"] == ["piano", "violin"]
        assert selected(campaign, "SELECT node FROM games") == [(2,)]
        assert logged_ids(campaign, game).count(during["id"]) == 1

        first.start()
        with Player(first.url, bob.session) as other_tab:
            bob.event("elsewhere")
            ann.connect(second.url)
            assert ann.phase("playing")["me"]["tags"] == ["drums"]
            other_tab.phase("playing")
            ann.move("guess", guess="same")
            assert other_tab.move("guess", guess="same")["round"]["phase"] == "reveal"
            assert typed(campaign, game) == ["drums", "piano", "violin"]

            ann.move("leave")  # the second node has the lobby now
            other_tab.move("leave")
            other_tab.ask_to_play()
            ann.ask_to_play()
            assert begin_round(ann, other_tab)[0]["company"] == "stranger"
        assert "Traceback" not in first.output() + second.output()
