from penumbra.contract.events import Event
from penumbra.link.outbox import Outgoing


def outgoing(event_type="fall_confirmed", thumbnail=None, **details):
    return Outgoing(Event(event_type, 1.0, details).to_json(), thumbnail)
