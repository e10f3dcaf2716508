"""A real node, in a process to be killed, that sees one fall after another at high speed."""

import json
import time

from penumbra.link.session import Link
from tests.support import home as home_module
from tests.support.home import Home, nothing


def live(state_dir, broker_url, journal_path, falls):
    """Each alert goes into the journal once the link has taken charge of it."""
    from tests.support.warm_start import MODEL, PICTURES

    home_module.Model = lambda: MODEL
    send = Link.send

    def send_and_note(link, entries=(), *rest, **options):
        send(link, entries, *rest, **options)
        with journal_path.open("a") as journal:
            journal.writelines(f"{json.dumps(e.event)}\n" for e in entries if "incident" in e.event)

    Link.send = send_and_note
    with Home(state_dir, broker_url, confirm_after_s=3, remind_every_s=10) as home:
        for _ in range(falls):
            home.play(PICTURES, nothing(4))
        time.sleep(120)
