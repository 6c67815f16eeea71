import pytest

from earmark.server.app.site import create_site
from earmark.server.proxy import ADVICE, is_unconfigured
from support.site import client_for
from support.studied import words_on


@pytest.mark.parametrize(
    ("peer", "forwarded", "expected"),
    [
        ("127.0.0.1", "203.0.113.7", True),
        ("172.17.0.1", "203.0.113.7", True),
        ("127.0.0.1", None, False),
        ("10.0.0.8", "203.0.113.7, 10.0.0.8", False),  # --proxies has put the client's address in place
        ("93.184.216.34", "203.0.113.7", False),  # a client's own header
        ("unknown", "203.0.113.7", False),
    ],
)
def test_a_proxy_is_recognised_by_a_private_peer_that_forwards_another_address(peer, forwarded, expected):
    assert is_unconfigured({"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": forwarded}) is expected


def test_a_class_gets_in_through_an_unnamed_proxy_and_the_operator_is_told_once(campaign, caplog):
    site, through = create_site(campaign), [{"X-Forwarded-For": f"203.0.113.{n}"} for n in range(200)]
    assert {client_for(campaign, site=site).post("/enter", headers=headers).status_code for headers in through} == {200}
    assert caplog.messages == [ADVICE]
    researcher = client_for(campaign, "researcher", site=site)
    assert ADVICE in words_on(researcher.get("/research", headers=through[0]))
    assert ADVICE not in words_on(researcher.get("/research"))
