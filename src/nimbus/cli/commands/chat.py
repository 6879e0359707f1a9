import os

import click

from nimbus.cli.client import connect
from nimbus.cli.output import local_option
from nimbus.store.home import Home


@click.command()
@click.option("--chat", "name", default="main", show_default=True, help="The chat to speak in.")
@local_option
def chat(name: str, local: bool) -> None:
    """Talk in the terminal. Ctrl-C stops a turn, and Ctrl-D leaves."""
    from nimbus.cli.conversation import Conversation

    with connect(local=local, attended=True) as client:
        Conversation(client, name, Home(os.environ)).run()
