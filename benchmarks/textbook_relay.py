"""The load benchmark's peer: a relay as Flask-SocketIO's tutorial writes one, with an ORM commit for each event.

It has no rules, clock, audio or learning. Run it with gunicorn's gevent worker; RELAY_DATABASE names its SQLite file.
"""

import os

from flask import Flask
from flask_socketio import SocketIO, emit, join_room
from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    pass


class Tag(Base):
    __tablename__ = "tags"
    id: Mapped[int] = mapped_column(primary_key=True)
    room: Mapped[str]
    text: Mapped[str]


database = create_engine(f"sqlite:///{os.environ['RELAY_DATABASE']}")
if os.environ["RELAY_WAL"]:  # the first thing that one would tune: as durable, and faster
    with database.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
Base.metadata.create_all(database)

app = Flask(__name__)
sockets = SocketIO(app, async_mode="gevent")


@app.get("/healthz")
def healthz():
    return "ok"


@sockets.on("join")
def join(data):
    join_room(data["room"])


@sockets.on("say")
def say(data):
    with Session(database) as session:
        session.add(Tag(room=data["room"], text=data["tag"]))
        session.commit()
    emit("said", data, to=data["room"], include_self=False)
    emit("stored", {"tag": data["tag"]})
