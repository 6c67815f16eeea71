"""How one web process is to be run."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Deployment:
    folder: Path
    database_url: str | None
    redis_url: str | None
    host: str
    port: int
    capacity: int  # players
    proxies: int  # how many reverse proxies' forwarded headers to trust
    worker: bool

    @property
    def connections(self) -> int:
        """Each player has a socket, and a few plain connections for audio. Past this, new ones wait."""
        return 4 * self.capacity + 1000

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
