"""Gets the local model before the assistant starts, where the person can watch."""

from pathlib import Path
from typing import TYPE_CHECKING

from nimbus.store.home import Home

if TYPE_CHECKING:
    from nimbus.store.config_file import Config

WORTH_A_BAR = 5_000_000  # bytes


def settings_of(home: Home, *, local: bool) -> "Config":
    from nimbus.store.config_file import Config

    config = Config(home.config, home.environ, local=local)
    if local and config.settings.usable_providers == ["local"]:
        fetch_with_progress_bar(home.path / "models", config.settings.providers["local"].model)
    return config


def fetch_with_progress_bar(models_folder: Path, model: str) -> None:
    """Silent when the model is already here. Raises `Refused` when it cannot be had."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    from nimbus.providers.local.models import obtain

    label = TextColumn("{task.description}", markup=False)
    bars = Progress(label, BarColumn(), DownloadColumn(), TimeRemainingColumn(), console=Console(stderr=True))
    tasks: dict[str, TaskID] = {}

    def show(name: str, done: int, total: int) -> None:
        if total < WORTH_A_BAR:
            return
        if name not in tasks:
            bars.start()
            tasks[name] = bars.add_task(name, total=total)
        bars.update(tasks[name], completed=done)

    try:
        obtain(models_folder, model, show)
    finally:
        if tasks:
            bars.stop()
