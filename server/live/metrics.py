"""What Prometheus can read about the games of this web process. Players' errors are counted apart from faults."""

from prometheus_client import Counter, Gauge, Histogram

CONNECTED = Gauge("earmark_players_connected", "Players with a socket to this node.")
SEATED = Gauge("earmark_players_seated", "Players in games that this node runs.")
TURN = Gauge("earmark_turn_seconds", "Time to take, store and answer the moves that have gathered, smoothed.")
STEPS = Counter("earmark_steps", "Steps of games stored in the event log.")
REFUSED = Counter("earmark_moves_refused", "Moves that the rules did not allow.", ["reason"])
TURNED_AWAY = Counter("earmark_turned_away", "Times that a newcomer was told that the server is full.")
DROPPED = Counter("earmark_games_dropped", "Games reloaded from the log because a step could not be stored.")
COMMIT = Histogram("earmark_commit_seconds", "Time for one group commit.")
