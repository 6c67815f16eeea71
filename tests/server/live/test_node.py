import pytest
import socketio

from earmark.server.live import node as nodes
from earmark.server.live.post import Post
from earmark.server.live.stock import Stock
from earmark.server.tickets import Tickets


@pytest.fixture
def node(campaign):
    post = Post(socketio.Server(async_mode="threading"), None, "")
    node = nodes.Node(campaign, Stock(campaign), post, Tickets(campaign.secret), lambda work, *given: work(*given), 900)
    yield node
    node._resign()


@pytest.mark.parametrize(
    ("playing", "turn", "full"), [(899, 0.01, False), (900, 0.01, True), (500, 0.2, True), (499, 0.2, False)]
)
def test_the_door_closes_at_capacity_or_when_a_crowd_makes_turns_long(node, playing, turn, full):
    node.hall.seated, node.turn = dict.fromkeys(range(playing)), turn
    assert node.full is full
