"""A player behind python-socketio's standard client, which also proves that the server speaks the protocol."""

import itertools
import re
import threading
import uuid

import requests
import socketio

PATIENCE = 60


def guest(url):
    """A `requests` session that has entered as a new guest."""
    session = requests.Session()
    token = re.search(r'name="csrf-token" content="([^"]+)"', session.get(url).text)[1]
    session.headers["X-CSRFToken"] = token
    session.post(f"{url}/enter").raise_for_status()
    return session


class Player:
    """`received` holds every (event, data) so far, and `view` the latest view."""

    def __init__(self, url, session=None):
        self.session = session or guest(url)
        self.received, self.view = [], None
        self._news = threading.Condition()
        self._ids = (f"{uuid.uuid4().hex[:8]}-{n}" for n in itertools.count())
        self.connect(url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.disconnect()

    def connect(self, url, **headers):
        self.url, self.view = url, None
        self.socket = socketio.Client(reconnection=False, handle_sigint=False)
        # By default the client handles each message in a thread of its own, in any order.
        trigger = self.socket.eio._trigger_event
        self.socket.eio._trigger_event = lambda *event, **_: trigger(*event, run_async=event[1:] == ("1",))
        self.socket.on("*", self._receive)
        self.socket.on("connect_error", lambda data: self._receive("connect_error", data))
        cookie = "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.session.cookies)
        self.socket.connect(url, headers={"Cookie": cookie, **headers}, transports=["websocket"], wait_timeout=PATIENCE)

    def disconnect(self):
        if self.socket.eio.ws:
            self.socket.eio.ws.abort()  # as a lost network would: no goodbye, and no waiting for one

    def _receive(self, event, data=None):
        with self._news:
            self.received.append((event, data))
            if event == "view":
                self.view = data
            self._news.notify_all()

    def until(self, condition, again=None):
        """Wait for the condition's first true value, calling `again` each second as a client that resends does."""
        for _ in range(PATIENCE):
            with self._news:
                if value := self._news.wait_for(condition, 1):
                    return value
            if again:
                again()
        raise AssertionError(f"waited in vain; last received: {self.received[-3:]}")

    def event(self, name, **fields):
        def matching():
            return [d for event, d in self.received if event == name and all(d[k] == v for k, v in fields.items())]

        return self.until(matching)[-1]

    def ask_to_play(self, **data):
        self.socket.emit("play", data)

    @property
    def round(self):
        return (self.view or {}).get("round")

    def phase(self, phase, number=None):
        def reached():
            return self.round and self.round["phase"] == phase and number in (None, self.round["number"]) and self.round

        return self.until(reached)

    def message(self, type, **fields):
        return {"type": type, "id": next(self._ids), "round": self.round["number"] if self.round else 0, **fields}

    def send(self, message):
        """Send a move until it is answered, and return the view or the refusal that answers it."""
        start = len(self.received)

        def answer():
            return next((d for _, d in self.received[start:] if message["id"] in (d.get("ack"), d.get("id"))), None)

        self.socket.emit("move", message)
        return self.until(answer, again=lambda: self.socket.emit("move", message))

    def move(self, type, **fields):
        return self.send(self.message(type, **fields))


def seat_together(*players):
    """Start a game for two, by a friend link so that no other test's player gets in between."""
    code = uuid.uuid4().hex
    for player in players:
        player.view = None
        player.ask_to_play(friend=code)
    for player in players:
        player.until(lambda player=player: player.round, again=lambda: [p.ask_to_play(friend=code) for p in players])


def begin_round(*players):
    """Get from a reveal, or from loading, to playing."""
    for player in players:
        if player.round and player.round["phase"] == "reveal":
            player.move("next")
    for player in players:
        player.phase("loading")
    for player in players:
        player.move("hear")
    return [player.phase("playing") for player in players]
