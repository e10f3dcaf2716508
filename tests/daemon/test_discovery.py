"""What the node tells Home Assistant. `make test-home-assistant` tries it in the real one."""

import pytest

from tests.support.home import Home


@pytest.mark.parametrize(("address", "linked"), [("0.0.0.0", True), ("127.0.0.1", False)])
def test_the_link_to_the_page_holds_no_token(tmp_path, broker, carer, address, linked):
    with Home(tmp_path, broker.url, setup_port=0, setup_address=address) as home:
        bare, _, token = home.page.url.partition("?token=")
        message = carer.wait_for("penumbra_flat/config")
    assert message.json["device"].get("configuration_url") == (bare if linked else None)
    assert token.encode() not in message.payload
