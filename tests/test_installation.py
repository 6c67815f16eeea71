"""The wheel, built from the files that git knows and run from outside the checkout."""

import re
import shutil
import subprocess
import sys
import zipfile

import requests

from support.machine import CHECKOUT, missing
from support.player import Player
from support.server import Server

SHIPPED = ("game", "engine", "server", "static", "templates", "migrations")


def test_the_wheel_holds_every_shipped_file_and_serves_the_demo(tmp_path):
    listing = subprocess.run(["git", "ls-files"], cwd=CHECKOUT, capture_output=True, text=True)
    if listing.returncode:
        missing("a git checkout")
    files = [name for name in listing.stdout.splitlines() if (CHECKOUT / name).is_file()]
    for name in files:
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, tmp_path / "source" / name)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, tmp_path / "source"]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
        wheel.extractall(tmp_path / "installed")
    assert packed == {f"earmark/{name}" for name in files if name.split("/")[0] in SHIPPED}

    # Earlier on the path than the editable install, whose finder comes last.
    (tmp_path / "installed" / "earmark" / "static" / "mark.txt").write_text("from the wheel")
    with Server(tmp_path / "demo", command="demo", PYTHONPATH=str(tmp_path / "installed")) as server:
        assert requests.get(f"{server.url}/static/mark.txt").text == "from the wheel"
        page = requests.get(server.url).text
        assert all(requests.get(server.url + asset).ok for asset in re.findall(r'"(/static/[^"]+)"', page))
        with Player(server.url) as player:
            player.until(lambda: player.round, again=player.ask_to_play)
            assert requests.get(server.url + player.round["audio"][0]).content[:1] == b"\xff"  # an MP3 frame
