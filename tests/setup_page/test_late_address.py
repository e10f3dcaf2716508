import socket

from penumbra.settings import Settings
from penumbra.setup_page.bridge import _listen


def test_a_service_listens_on_an_address_that_the_board_does_not_have_yet():
    settings = Settings(setup_port=0, setup_address="192.0.2.77")  # kept for documentation
    with _listen(settings, required=False) as listener:
        assert listener.getsockname()[0] == "192.0.2.77"
        assert listener.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
