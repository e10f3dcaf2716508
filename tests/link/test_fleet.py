import signal
import statistics
import time
from contextlib import ExitStack

from penumbra.link.broker import Broker
from penumbra.link.outbox import Outbox
from penumbra.link.session import Link
from tests.support.broker import PATIENCE_S, Mosquitto, wait_until
from tests.support.outgoing import outgoing

NODES = 200
OUTAGE_S = 8  # long enough for every link to reach its longest wait between tries


def test_every_link_comes_back_after_a_broker_restart_and_every_alert_arrives(tmp_path):
    persistent = f"persistence true\npersistence_location {tmp_path}/\nmax_queued_messages 5000"
    with Mosquitto(tmp_path, config=persistent) as broker, ExitStack() as stack:
        carer = broker.subscribe("penumbra/+/event", session="carer")
        links = []
        for number in range(NODES):
            outbox = Outbox(tmp_path / f"{number}.sqlite")
            links.append(Link(Broker("127.0.0.1", broker.port), f"n{number}", outbox))
            links[-1].keep_running()
            stack.callback(links[-1].stop)
        assert all(link.drain(PATIENCE_S) for link in links)

        broker.stop(signal.SIGTERM)
        back_at = time.monotonic() + OUTAGE_S
        sent = [[outgoing("fall_suspected"), outgoing("fall_confirmed")] for _ in links]
        for link, alerts in zip(links, sent, strict=True):
            link.send(alerts)
        time.sleep(max(0, back_at - time.monotonic()))
        broker.start()
        restarted_at = time.monotonic()

        assert all(link.drain(PATIENCE_S) for link in links)
        wait_until(lambda: len({message.payload for message in carer.messages}) == 2 * NODES)
        for number, alerts in enumerate(sent):
            arrived = dict.fromkeys(each.json["id"] for each in carer.on(f"n{number}/event"))
            assert list(arrived) == [alert.id for alert in alerts]
        availability = broker.retained("penumbra/+/availability").values()
        assert [each.payload for each in availability] == [b"online"] * NODES

    delays = [message.at - restarted_at for message in carer.messages]
    print(f"\nFrom restart to subscriber: median {statistics.median(delays):.1f} s, ", end="")
    print(f"slowest {max(delays):.1f} s")
