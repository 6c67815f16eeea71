import time

from earmark.server.tickets import HOUR, Tickets

TICKETS = Tickets(b"secret")


def test_a_ticket_is_good_for_a_week_and_no_longer():
    week_ago = time.time() - 7 * 24 * HOUR
    assert TICKETS.clip(TICKETS.address(1, 2, 0, 77, issued=week_ago + 60)) == 77
    assert TICKETS.clip(TICKETS.address(1, 2, 0, 77, issued=week_ago - HOUR)) is None


def test_another_campaigns_ticket_is_refused():
    assert TICKETS.clip(Tickets(b"other").address(1, 2, 0, 77)) is None
