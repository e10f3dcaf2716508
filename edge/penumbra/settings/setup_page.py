"""Where the set-up page listens. These are set on the device only."""

from ipaddress import IPv4Address
from typing import Annotated

from pydantic import BaseModel, Field, IPvAnyAddress

_HostName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]+$", max_length=253)]


class SetupPageSettings(BaseModel):
    #: None keeps the page off; 0 takes any free port.
    setup_port: int | None = Field(None, strict=True, ge=0, le=65535)
    setup_address: IPvAnyAddress = IPv4Address("127.0.0.1")
    #: Further names by which a browser may ask for the page, such as a VPN's.
    setup_hosts: tuple[_HostName, ...] = Field((), max_length=16)
    setup_behind_https_proxy: bool = False

    @property
    def setup_serves_https(self) -> bool:
        return not (self.setup_address.is_loopback or self.setup_behind_https_proxy)
