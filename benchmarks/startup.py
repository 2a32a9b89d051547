"""Time start-up, and the first small imports after it: python -m benchmarks.startup (Linux)"""

import asyncio
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import print_header, print_row
from tests.support.command_driver import FILES
from tests.support.fake_discord import FakeDiscordServer
from tests.support.process import start_server

ROUNDS = 5
# Start-up times vary more than command times do.
STARTUP_ROUNDS = 15
# The time that a person needs to choose a file after the bot starts.
IDLE_SECONDS = 5
# The launcher imports discord.py before `main` runs, so the setup code suspends the garbage
# collector as `main` would.
LAUNCH_OPTIONS = {
    "setup_code": "import gc; gc.set_threshold(0)",
    "is_new_interpreter": True,
    "starts_fork_server_early": True,
}
SUCCESS_PATTERN = re.compile(r"House rules|Roll 1|is imported|Imported:|Added|Confirm")
IMPORTS = (
    ("game import", {}, "candle.toml"),
    ("character import", {}, "party.csv"),
    ("power import", {}, "powers.csv"),
    ("table add", {"name": "Loot"}, "loot.md"),
    ("character import", {}, "pathbuilder-character.json"),
)
FILE_CONTENTS = {file_name: Path(FILES, file_name).read_bytes() for *_, file_name in IMPORTS}


def measure_python_seconds(url, *arguments):
    start = time.perf_counter()
    environment = os.environ | {"DATABASE_URL": url}
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


async def measure_serve_seconds(discord_server, url, directory):
    start = time.perf_counter()
    async with start_server(discord_server, url, directory, **LAUNCH_OPTIONS) as program:
        roll = await discord_server.run_slash_command("roll", {"dice": "1d20"})
        await program.stop()
    return roll.answered_at - start


async def benchmark_startup(discord_server, directory):
    url = f"sqlite:///{directory}/startup.db"
    timings = [
        (
            measure_python_seconds(url, "-c", "import discord, sqlalchemy"),
            measure_python_seconds(url, "-m", "bot", "play", "/roll 1d20"),
            await measure_serve_seconds(discord_server, url, directory),
        )
        for _ in range(STARTUP_ROUNDS)
    ]
    baseline, play, serve = map(min, zip(*timings, strict=True))
    print_header("Start-up", "Knackbot", "Importing discord.py and SQLAlchemy", "Ratio", "Goal")
    for label, seconds, goal in (
        ('`knackbot play "/roll 1d20"`', play, "1.0x"),
        ("`knackbot serve`, to its first answer", serve, "1.3x"),
    ):
        print_row(
            label, f"{seconds:.2f} s", f"{baseline:.2f} s", f"{seconds / baseline:.2f}x", goal
        )


async def benchmark_imports(discord_server, directory):
    async def measure_command_ms(name, options, user):
        exchange = await discord_server.run_slash_command(name, options, user=user, channel=user)
        assert SUCCESS_PATTERN.search(exchange.text), exchange.text
        return 1000 * (exchange.answered_at - exchange.sent_at)

    url = f"sqlite:///{directory}/imports.db"
    timings = []
    async with start_server(discord_server, url, directory, **LAUNCH_OPTIONS):
        await asyncio.sleep(IDLE_SECONDS)
        # Each round has its own user and campaign, to stay within the rate limit.
        for user in range(101, 101 + ROUNDS):
            campaign = discord_server.build_command(
                "campaign new", {"name": "Bench"}, user=user, channel=user
            )
            campaign.payload["member"]["permissions"] = "16"
            await discord_server.send_and_wait(campaign)
            await measure_command_ms("campaign set", {"tables": "house"}, user)
            commands = [
                ("roll", {"dice": "1d20"}),
                *(
                    (name, options | {"file": (file_name, FILE_CONTENTS[file_name])})
                    for name, options, file_name in IMPORTS
                ),
            ]
            timings.append([await measure_command_ms(*command, user) for command in commands])
    labels = ["`/roll 1d20`", *(f"`/{name}` of `{file_name}`" for name, _, file_name in IMPORTS)]
    print_header("Command", "The first after start-up", "Median")
    for label, samples in zip(labels, zip(*timings, strict=True), strict=True):
        print_row(label, f"{samples[0]:.0f} ms", f"{statistics.median(samples):.0f} ms")


BENCHMARKS = {"startup": benchmark_startup, "imports": benchmark_imports}


async def main(*benchmark_names):
    with tempfile.TemporaryDirectory() as temp_directory:
        async with FakeDiscordServer() as discord_server:
            for name in benchmark_names or BENCHMARKS:
                await BENCHMARKS[name](discord_server, Path(temp_directory))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
