"""All SQL. Each module is one noun; its functions take a connection from `Database.read` or `Database.write`."""

from sqlalchemy import Connection

from earmark.server.store.campaign import Campaign

__all__ = ["Campaign", "Connection"]
