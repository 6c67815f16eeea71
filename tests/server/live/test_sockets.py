"""Games against a real server, through a standard Socket.IO client."""

import json
import socket
from contextlib import suppress
from random import Random

import pytest
import requests
import socketio
import websocket

from earmark.server.store import Campaign, moderation, revisions
from earmark.server.store.players import create
from earmark.server.store.schema.people import players
from earmark.server.tickets import Tickets
from support.machine import eventually
from support.player import Player, begin_round, seat_together
from support.records import logged_ids, selected, typed
from support.server import Server
from support.stocked import stock


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    campaign = stock(Campaign(tmp_path_factory.mktemp("live") / "data"))
    yield campaign
    campaign.close()


@pytest.fixture(scope="module")
def server(stocked):
    with Server(stocked.folder, "--no-worker") as running:
        yield running
        assert "Traceback" not in running.output()


@pytest.fixture
def pair(server):
    with Player(server.url) as ann, Player(server.url) as bob:
        seat_together(ann, bob)
        begin_round(ann, bob)
        yield ann, bob


def sound(player):
    return requests.get(player.url + player.round["audio"][0])


def raw_socket(server, **options):
    connection = websocket.create_connection(
        f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket", timeout=30, **options
    )
    connection.recv()
    return connection


def test_two_strangers_are_paired_see_each_others_tags_and_score(server, stocked):
    with Player(server.url) as ann, Player(server.url) as bob:
        ann.ask_to_play()
        bob.ask_to_play()
        assert begin_round(ann, bob)[0]["company"] == "stranger"
        ann.move("say", tag="  Violins ")
        assert bob.until(lambda: bob.round["partner"]["tags"]) == ["violin"]
        truth = "same" if sound(ann).content == sound(bob).content else "different"
        ann.move("guess", guess=truth)
        view = bob.move("guess", guess=truth)
        assert (view["score"], view["round"]["reveal"]["outcome"]) == (60, "won")
        query = "SELECT source, outcome, same_address, points FROM evidence, players p WHERE p.id = player_id"
        query += " AND game_id = :game"
        assert selected(stocked, query, game=view["game"]) == [("typed", "won", True, 60)]


def test_nothing_sent_before_the_reveal_names_the_clip(server):
    """Everything that both seats receive, over rounds of both kinds, with the random addresses and times set aside."""
    addresses, by_secret = [], {True: set(), False: set()}
    while not all(by_secret.values()):
        with Player(server.url) as ann, Player(server.url) as bob:
            seat_together(ann, bob)
            begin_round(ann, bob)
            ann.move("say", tag="calm")
            ann.move("guess", guess="same")
            bob.until(lambda: bob.round["partner"]["finished"])
            sounds = [sound(ann), sound(bob)]
            seen = []
            for player, response in zip((ann, bob), sounds, strict=True):
                assert not any(word in json.dumps(player.received) for word in ("Title", "Artist", "CC0", "clip"))
                addresses += player.round["audio"] + player.view["preload"]
                round = player.round | {"audio": None, "left": None}
                seen.append(player.view | {"game": None, "ack": None, "clock": None, "preload": None, "round": round})
                seen.append({name: value for name, value in response.headers.items() if name != "Date"})
            assert seen[1] == seen[3]
            assert not {"etag", "last-modified", "content-disposition"} & {name.lower() for name in seen[1]}
            by_secret[sounds[0].content == sounds[1].content].add(json.dumps(seen, sort_keys=True))
    assert by_secret[True] == by_secret[False]
    assert (
        len({address[-8:] for address in addresses}) == len({address[:15] for address in addresses}) == len(addresses)
    )
    assert len({len(address) for address in addresses}) == 1


def test_audio_answers_range_requests_and_refuses_made_up_tickets(pair):
    ann, _ = pair
    address = ann.url + ann.round["audio"][0]
    part = requests.get(address, headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.headers["Content-Range"], len(part.content)) == (206, "bytes 10-19/1000", 10)
    assert requests.get(address, headers={"Range": "bytes=5000-"}).status_code == 416
    assert {requests.get(bad).status_code for bad in (address[:-2], address + "zz", f"{ann.url}/audio/1")} == {404}


def test_a_clip_larger_than_the_socket_s_buffer_arrives_whole_and_the_connection_goes_on(server, stocked):
    stocked.audio_path(9).write_bytes(whole := Random(1).randbytes(12_000_000))
    address = server.url + Tickets(stocked.secret).address(0, 0, 0, 9)
    with requests.Session() as browser:
        assert browser.get(address).content == whole
        assert browser.head(address).headers["Content-Length"] == str(len(whole))
        assert browser.get(address, headers={"Range": "bytes=-5"}).content == whole[-5:]


def test_a_ticket_does_not_play_a_clip_while_it_is_retired(server, stocked):
    address = server.url + Tickets(stocked.secret).address(0, 0, 0, 1)
    for retired, status in ((True, 404), (False, 200)):
        with stocked.db.write() as connection:
            moderation.set_retired(connection, create(connection, "Ruth", "researcher").id, 1, retired)
        eventually(lambda status=status: requests.get(address).status_code == status)


def test_a_dropped_connection_resumes_the_round_and_a_resent_tag_counts_once(pair, stocked):
    ann, bob = pair
    move, audio = ann.message("say", tag="piano"), ann.round["audio"]
    ann.send(move)
    ann.disconnect()
    bob.until(lambda: bob.view["partner"]["away"])
    ann.connect(ann.url)
    assert ann.phase("playing")["audio"] == audio
    assert ann.send(move)["round"]["me"]["tags"] == ["piano"]
    bob.until(lambda: not bob.view["partner"]["away"])
    assert logged_ids(stocked, ann.view["game"]).count(move["id"]) == 1


def test_a_second_tab_takes_over_the_seat(pair):
    ann, bob = pair
    with Player(ann.url, ann.session) as second:
        ann.event("elsewhere")
        second.phase("playing")
        second.ask_to_play()
        assert second.move("say", tag="harp")["game"] == bob.view["game"]
        assert not bob.until(lambda: bob.round["partner"]["tags"] and bob.view)["partner"]["away"]


def test_guesses_at_the_same_instant_end_one_round_and_a_late_one_is_refused(pair, stocked):
    ann, bob = pair
    late = ann.message("guess", guess="different")
    for player in pair:
        player.socket.emit("move", player.message("guess", guess="same"))
    assert ann.phase("reveal")["reveal"]["outcome"] == bob.phase("reveal")["reveal"]["outcome"]
    assert ann.send(late)["reason"] == "late"
    assert (
        selected(stocked, "SELECT guess FROM listens WHERE game_id = :game", game=ann.view["game"]) == [("same",)] * 2
    )


def test_a_signal_is_neither_relayed_nor_stored(pair, stocked):
    ann, bob = pair
    assert ann.move("say", tag="DIFF!!")["reason"] == "signal"
    ann.move("pass")
    bob.move("pass")
    assert "diff!" not in json.dumps([bob.received, selected(stocked, "SELECT command FROM log")]).lower()
    assert typed(stocked, ann.view["game"]) == []


def test_a_seat_cannot_move_for_its_partner(pair):
    for player in pair:
        for seat in (0, 1):
            player.move("say", tag=["drums", "organ"][seat], seat=seat)
        assert player.round["me"]["tags"] == ["drums", "organ"]


def test_when_the_partner_leaves_a_stand_in_goes_on(pair, stocked):
    ann, bob = pair
    assert bob.move("leave")["parting"] == "left"
    ann.phase("reveal")
    assert begin_round(ann)[0]["company"] == "machine"
    assert ann.view["partner"] == {"live": False, "away": False, "left": True}
    ann.move("say", tag="xylophone")
    ann.move("guess", guess="same")
    assert ann.phase("reveal")["reveal"]["guess"] in ("same", "different")
    assert typed(stocked, ann.view["game"]) == ["xylophone"]


def test_a_lone_player_gets_a_stand_in_until_a_person_comes(server):
    with Player(server.url) as ann, Player(server.url) as bob:
        ann.ask_to_play()
        assert ann.phase("loading")["company"] == "machine"
        bob.ask_to_play()
        assert bob.phase("loading")["company"] == "stranger"
        assert ann.until(lambda: ann.view["partner"]["live"] and ann.view)["game"] == bob.view["game"]


def test_an_excluded_player_is_taken_out_of_the_game_and_kept_out(pair, stocked):
    ann, bob = pair
    ann.move("say", tag="banjo")
    (who,) = selected(stocked, "SELECT max(author) FROM log WHERE game_id = :game", game=ann.view["game"])[0]
    with stocked.db.write() as connection:
        connection.execute(players.update().where(players.c.id == who).values(excluded=True))
        revisions.bump(connection, "moderation")
    bob.until(lambda: bob.view["partner"]["left"])
    ann.ask_to_play()
    assert ann.event("lobby", state="excluded")["message"]


def test_strangers_behind_a_tunnel_are_not_taken_to_share_an_address(server, stocked):
    with Player(server.url) as ann, Player(server.url) as bob:
        for player in (ann, bob):
            player.disconnect()
            player.connect(server.url, **{"X-Forwarded-For": "198.51.100.7"})
        seat_together(ann, bob)
        begin_round(ann, bob)
        ann.move("leave")
        assert (
            selected(stocked, "SELECT same_address FROM listens WHERE game_id = :game", game=ann.view["game"])
            == [(0,)] * 2
        )


def test_a_visitor_without_a_session_is_refused(server):
    with pytest.raises(socketio.exceptions.ConnectionError):
        Player(server.url, requests.Session())


def test_a_page_of_another_site_cannot_open_a_socket(server):
    raw_socket(server, origin=server.url).close()
    with pytest.raises(websocket.WebSocketBadStatusException, match="400"):
        raw_socket(server, origin="http://elsewhere.example", header={"X-Forwarded-Host": "elsewhere.example"})


def test_an_oversized_message_is_refused_before_it_has_arrived(server):
    connection = raw_socket(server)
    announced_gigabyte = b"\x81\xff" + (2**30).to_bytes(8) + b"\0\0\0\0"
    connection.sock.sendall(announced_gigabyte + b"x" * 8000)
    assert connection.recv_frame().data[:2] == (1009).to_bytes(2)


@pytest.mark.parametrize("framing", ["Content-Length: 5000000000", "Transfer-Encoding: chunked"])
def test_a_huge_request_is_refused_and_not_read_to_its_end(server, framing):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(f"POST /enter HTTP/1.1\r\nHost: x\r\n{framing}\r\n\r\n".encode())
        answer = connection.recv(4096)
    assert answer.startswith(b"HTTP/1.1 4")
    assert b"Connection: close" in answer


def signed_socket(server, player):
    connection = raw_socket(server, cookie="; ".join(f"{c.name}={c.value}" for c in player.session.cookies))
    connection.send("40")
    while not connection.recv().startswith('42["view"'):
        pass
    return connection


def answer_to(connection, *packets):
    """The next answer to a move, or None if the server closes the connection first."""
    with suppress(OSError, websocket.WebSocketException):
        for packet in packets:
            connection.send(packet)
        while text := connection.recv():
            if '"id":"probe"' in text:
                return text
    return None


PROBE = '42["move",{"type":"hear","round":-5,"id":"probe"}]'


def test_a_move_may_come_in_fragments_around_a_ping(server, pair):
    connection, frame = signed_socket(server, pair[0]), websocket.ABNF
    connection.send_frame(frame.create_frame(PROBE[:9], frame.OPCODE_TEXT, fin=0))
    connection.ping("still there?")
    assert connection.recv_data(control_frame=True) == (frame.OPCODE_PONG, b"still there?")
    connection.send_frame(frame.create_frame(PROBE[9:], frame.OPCODE_CONT))
    assert '"late"' in answer_to(connection)


def test_a_handshake_without_a_key_is_refused(server):
    headers = {"Connection": "Upgrade", "Upgrade": "websocket"}
    response = requests.get(f"{server.url}/socket.io/?EIO=4&transport=websocket", headers=headers)
    assert (response.status_code, "Sec-WebSocket-Key" in response.text) == (400, True)


@pytest.mark.parametrize(
    "packets",
    [
        ['42["cancel"]'] * 200,
        [PROBE.replace("probe", "x")] * 200,
        ['42["connect",{"REMOTE_ADDR":"10.0.0.1"}]'],
        ['42["move",{'],
    ],
)
def test_a_flood_a_reserved_event_or_broken_json_closes_the_connection(server, pair, packets):
    ann, bob = pair
    connection = signed_socket(server, ann)
    assert answer_to(connection, PROBE)
    assert answer_to(connection, *packets, PROBE) is None
    assert bob.move("say", tag="flute")["round"]["me"]["tags"] == ["flute"]


def test_random_messages_break_nothing(server, pair):
    random, (ann, bob) = Random(8), pair
    odd = [None, True, -1, 0, 1, 2**70, 1e308, "", "x" * 300, "\x00", "\ud800", "🎵", "<b>", [], [[]], {}, {"a": 1}]
    kinds = ["hear", "say", "say", "answer", "pick", "pass", "next", "start", "offer", "tick", "join"]
    connection, answered = None, 0
    for number in range(600):
        connection = connection or signed_socket(server, ann)
        move = {"type": random.choice(kinds), "round": 1, "id": str(number), "tag": "sitar"}
        move |= {"question": 0, "answer": "no", "position": 0}
        move[random.choice([*move, "seat", "negated", "friend"])] = random.choice(odd)
        data = random.choice([[move]] * 4 + [[], [random.choice(odd)], [move, move]])
        text = "42" + json.dumps([random.choice(["move"] * 12 + ["play", "cancel", "nonsense", "disconnect"]), *data])
        if answer_to(connection, random.choice([text] * 19 + [text[: random.randrange(1, len(text))]]), PROBE):
            answered += 1
        else:
            connection.close()
            connection = None
    assert answered > 300
    assert "sitar" in bob.move("say", tag="piano")["round"]["partner"]["tags"]
    assert "Traceback" not in server.output()
