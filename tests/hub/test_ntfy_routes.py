"""A route counts as working only if that is proved: real ntfy, its limits, and real nginx."""

import json
import re

from tests.support.broker import wait_until
from tests.support.hub import HubProcess, StandInNodes, contact
from tests.support.ntfy import Nginx, NtfyServer, Phone, PrivateNtfyServer, fetch


def logged_in(name, phone, password="p%40ss"):
    return contact(name, phone).replace("://", f"://hub:{password}@")


def test_an_expired_login_rests_and_its_contact_is_passed_at_once(tmp_path, broker):
    streaming = "location / { proxy_pass UPSTREAM; proxy_buffering off; }"
    with PrivateNtfyServer(tmp_path) as ntfy, Nginx(tmp_path, ntfy, streaming) as proxy:
        ntfy.add_hub()
        expired = Phone(proxy, "old")
        settings = "escalate_after_s = 3600\nrepeat_after_s = 1\n"
        settings += logged_in("Old", expired, "wrong") + logged_in("Good", Phone(proxy, "good"))
        settings += f'[dead_mans_switch]\nntfy = "{expired.url.replace("://", "://hub:wrong@")}"'
        with HubProcess(tmp_path, broker.url, settings), StandInNodes(broker, "a", "b") as nodes:
            for node in "ab":
                nodes.fall(node)
            wait_until(lambda: len(ntfy.phone("good").rings()) >= 6)
        # The listener, the queue and the switch may each have begun before the first refusal.
        assert 1 <= sum('" 401 ' in line for line in proxy.requests) <= 3


def test_35_contacts_share_one_subscription_and_stay_within_the_default_limits(tmp_path, broker):
    logged = "location / { proxy_pass UPSTREAM; proxy_buffering off; }"
    with NtfyServer(tmp_path, limited=True) as ntfy, Nginx(tmp_path, ntfy, logged) as proxy:
        table = "".join(contact(f"C{n}", Phone(proxy, f"c{n}")) for n in range(35))
        with (
            HubProcess(tmp_path, broker.url, f"escalate_after_s = 0\n{table}"),
            StandInNodes(broker, "hall", "attic") as nodes,
        ):
            nodes.fall("hall")
            wait_until(lambda: sum("priority=5" in line for line in proxy.requests) == 35)
            last = Phone(ntfy, "c34")
            last.press(last.rings()[0])
            assert wait_until(lambda: nodes.commands)[0]["by"] == "C34"
            wait_until(lambda: sum("priority=3" in line for line in proxy.requests) >= 5)
            nodes.fall("attic")  # the news above has left room for it
            wait_until(lambda: any("attic&priority=5" in line for line in proxy.requests))
        wait_until(lambda: any("/json" in line for line in proxy.requests))
    assert sum("/json" in line for line in proxy.requests) == 1
    assert not any('" 429 ' in line for line in proxy.requests)


def test_buttons_work_behind_a_proxy_that_buffers_and_opens_only_the_topic(tmp_path, broker, ntfy):
    locations = "location /mum { proxy_pass UPSTREAM; } location / { return 403; }"
    with (
        Nginx(tmp_path, ntfy, locations) as proxy,
        HubProcess(tmp_path, broker.url, contact("First", phone := Phone(proxy, "mum"))) as hub,
        StandInNodes(broker, "hall") as nodes,
    ):
        nodes.fall("hall")
        phone.press(phone.wait_for("hall"))
        assert wait_until(lambda: nodes.commands)[0]["by"] == "First"
        assert "so the hub polls" in hub.log


def test_buttons_that_cannot_work_are_found_before_any_alert_and_spoil_no_others(tmp_path, broker):
    with PrivateNtfyServer(tmp_path) as ntfy:
        ntfy.run("user add hub", "access hub * rw", "access everyone good-answers write")
        ntfy.run("access hub deaf-answers deny")
        settings = "".join(logged_in(name, ntfy.phone(name)) for name in ("good", "shut", "deaf"))
        with (
            HubProcess(tmp_path, broker.url, settings) as hub,
            StandInNodes(broker, "hall") as nodes,
        ):
            desk, phone = hub.visitor("Desk"), ntfy.phone("good")

            def broken(state):
                return {each.partition("'s buttons")[0] for each in state["troubles"]}

            desk.wait_for(lambda state: broken(state) == {"shut", "deaf"})
            nodes.fall("hall")
            phone.press(phone.wait_for("hall"))
            assert wait_until(lambda: nodes.commands)[0]["by"] == "good"


def test_the_servers_own_count_of_the_day_is_read_and_told(tmp_path, broker):
    # The test's own polling needs the large burst.
    limits = "--visitor-message-daily-limit", "20", "--visitor-request-limit-burst", "100000"
    with NtfyServer(tmp_path, *limits, limited=True) as ntfy:
        for _ in range(15):
            fetch(f"{ntfy.url}/someone-else", b"from the same address")
        phone = Phone(ntfy, "mum")
        with (
            HubProcess(tmp_path, broker.url, "repeat_after_s = 1\n" + contact("First", phone)),
            StandInNodes(broker, "hall", "attic") as nodes,
        ):
            phone.wait_for("of today's 20 messages are left")
            nodes.fall("hall")
            wait_until(lambda: len(phone.rings()) == 2)
            nodes.fall("attic")
            assert "may not be repeated" in phone.wait_for("in the attic")["message"]


def test_a_note_of_1000_emoji_is_cut_and_the_all_clear_arrives(tmp_path, broker, first):
    with (
        HubProcess(tmp_path, broker.url, contact("First", first)),
        StandInNodes(broker, "hall") as nodes,
    ):
        incident = nodes.fall("hall")
        first.wait_for("hall")
        nodes.close("hall", incident, "resolved", note="\N{GRINNING FACE}" * 1000)
        message = first.wait_for("All clear")
    assert re.search("Note: \N{GRINNING FACE}{500,}$", message["message"]), json.dumps(message)
