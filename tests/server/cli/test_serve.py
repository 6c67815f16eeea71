import socket
from contextlib import closing

import pytest


def test_a_port_in_use_is_named(earmark):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1:{port}" in earmark("serve", "--port", port, ok=False).output


def test_a_campaign_is_served_once(campaign, earmark):
    with closing(campaign.locks()) as locks:
        locks.take("lobby")
        assert "already being served" in earmark("serve", ok=False).output


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("EARMARK_DATABASE_URL", "nonsense", "not a database URL"),
        ("EARMARK_DATABASE_URL", "mysql://host/name", "SQLite or PostgreSQL"),
        ("EARMARK_REDIS_URL", "redis://127.0.0.1:1", "need PostgreSQL"),
        ("EARMARK_LOG", "loud", "EARMARK_LOG must be"),
    ],
)
def test_a_bad_environment_variable_is_named(earmark, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    assert cause in earmark("serve", ok=False).output
