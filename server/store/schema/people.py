"""Players, researchers and what they report."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from earmark.server.store.schema.base import Long, count, flag, metadata, refers, serial, words

players = Table(
    "players",
    metadata,
    serial(),
    Column("pseudonym", Text, nullable=False, unique=True),  # random; the only name that is exported
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),  # guest, member, researcher, or imported with a table of votes
    Column("login", Text, unique=True),  # the folded name of someone who can sign in
    Column("password", Text),  # a salted hash
    count("epoch"),  # raising it ends all of the player's sessions
    Column("created_at", Double, nullable=False),
    count("points"),
    count("consent"),  # the version of the consent text that was accepted
    flag("invited"),
    flag("excluded"),
    flag("withdrawn"),
    Index(None, "points"),
)

scores = Table(
    "scores",
    metadata,
    refers("player_id", "players", primary_key=True),
    Column("day", Integer, primary_key=True),  # days since 1970, UTC
    count("points"),
    Index(None, "day", "points"),
)

invitations = Table(
    "invitations",
    metadata,
    serial(),
    Column("token", Text, nullable=False, unique=True),
    words("note"),
    Column("places", Integer, nullable=False),
    count("used"),
    flag("revoked"),
)

# Every consent text that was ever in force, and who accepted which.
consent_texts = Table(
    "consent_texts",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    words("text"),
)

consents = Table(
    "consents",
    metadata,
    refers("player_id", "players", primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("at", Double, nullable=False),
)

# One Prolific participant in one study. The only place that holds a Prolific id.
submissions = Table(
    "submissions",
    metadata,
    serial(),
    Column("prolific_id", Text, nullable=False),
    Column("study_id", Text, nullable=False),
    Column("session_id", Text, nullable=False),  # Prolific's id for the submission, and the key to resuming it
    refers("player_id", "players", nullable=True, index=True),  # NULL after a withdrawal
    Column("arrived_at", Double, nullable=False),
    Column("state", Text, nullable=False),  # arrived, playing, completed, to review, no consent or no sound
    Column("seconds", Double, nullable=False, server_default="0"),  # kept here only after a withdrawal
    count("beeps"),  # the answer to the sound check in hand
    count("misses"),
    Index(None, "prolific_id", "study_id", "session_id", unique=True),
)

# What researchers have moderated, with what it takes to undo it; see earmark.server.store.steps.
steps = Table(
    "steps",
    metadata,
    serial(),
    Column("at", Double, nullable=False),
    refers("researcher_id", "players"),
    Column("action", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("changes", Text, nullable=False),  # JSON
    flag("undone"),
)

reports = Table(
    "reports",
    metadata,
    serial(),
    Column("at", Double, nullable=False),
    refers("player_id", "players"),
    Column("game_id", Long),
    refers("partner_id", "players", nullable=True),
    refers("clip_id", "clips", nullable=True),
    words("reason"),
    flag("handled"),
)
