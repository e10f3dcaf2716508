"""From two installed boards to an acknowledged fall, with real nodes, hub, Mosquitto and ntfy."""

import itertools

from penumbra.setup_page.address import stored_token
from tests.support.broker import Subscriber, free_port, wait_until
from tests.support.cameras import MjpegCamera
from tests.support.home import a_fall, lying_still, write_video
from tests.support.ntfy import NtfyServer, Phone, fetch


def test_two_boards_up_to_an_acknowledged_fall(new_board, tmp_path):
    first, second = new_board("mosquitto", "penumbra-hub", "penumbra"), new_board("penumbra")
    with NtfyServer(tmp_path) as ntfy, MjpegCamera() as camera:
        script, outcome = first.start_setup(
            f"{first.as_first} --source {camera.url} --room Bedroom --person Mum --contact Ann "
            f"--ntfy-server {ntfy.url} --timezone oslo --page-port {free_port()} --wait 100 "
            f"--dashboard-port {free_port()}"
        )
        script.wait_for("A test is sent")
        assert "on silent and lock the phone" in script.text
        place, topic = script.links[0].removesuffix("?secure=false").rsplit("/", 1)
        assert place == ntfy.url.replace("http", "ntfy")
        phone = Phone(ntfy, topic)
        ring = phone.wait_for("Bedroom", "&priority=5")
        assert not outcome.done()
        phone.press(ring)
        assert outcome.result() == 0
        assert "The node is watching" in script.text
        assert "Ann answered" in script.text
        assert stored_token(first.path("/var/lib/penumbra/main")) in script.links[2]
        wait_until(lambda: "Set-up page" in first.log("penumbra"))
        assert all(b"<html" in fetch(page) for page in script.links[1:])

        joining, _, invitation = first.invite()
        script, outcome = second.start_setup(
            f"{joining} --source {camera.url} --room 'Living room' --person Mum --no-page"
        )
        phone.press(phone.wait_for("Living room", "&priority=5"))
        assert (invitation.result(), outcome.result()) == (0, 0)
        assert "Ann answered" in script.text

        password = (first.hub.parent / "hub.own-password").read_text().strip()
        with Subscriber(first.port, user="penumbra.hub", password=password) as listener:
            video = write_video(tmp_path / "fall.mp4", itertools.chain(a_fall(), lying_still(60)))
            second.main.write_text(f"confirm_after_s = 1\n{second.main.read_text()}")
            script, outcome = second.start_setup(f"--source {video} --no-test")
            ring = phone.wait_for("floor", "&priority=5")
            assert "Mum" in ring["message"]
            assert "Living room" in ring["message"]
            phone.press(ring)
            answer = listener.wait_for_event("acknowledged")
            assert (answer["node"], answer["by"]) == ("living-room", "Ann")
            assert outcome.result() == 0
