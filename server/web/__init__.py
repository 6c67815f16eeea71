"""Pages and HTTP endpoints, one blueprint a file or folder.

Views run in real threads, so they may block on the database or on a password hash without stalling a game.
"""

# Modules that define `blueprint`.
BLUEPRINTS = [
    "health",
    "completion",
    "owner",
    "participants",
    "research",
    "play",
    "solo",
    "reports",
    "leaders",
    "accounts",
    "catalogue",
]
