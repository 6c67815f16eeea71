"""The pages without a server: Flask's test client, as a visitor, a player or a researcher."""

from earmark.server.app.site import create_site
from earmark.server.store import players


def client_for(campaign, role=None, *, site=None, csrf=False):
    """A client signed in as a new player of this role, who is `client.player`. Share `site` between clients."""
    site = site or create_site(campaign)
    site.config.update(TESTING=True, WTF_CSRF_ENABLED=csrf)
    client = site.test_client()
    client.player = None
    if role:
        with campaign.db.write() as connection:
            client.player = players.create(connection, f"A {role}", role)
        with client.session_transaction() as session:
            session.update(player=client.player.id, epoch=client.player.epoch)
    return client
