"""Where the set-up page listens. These are set on the device only."""

from ipaddress import IPv4Address
from typing import Annotated

from pydantic import BaseModel, Field, IPvAnyAddress

_HostName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]+$", max_length=253)]


class SetupPageSettings(BaseModel):
    setup_port: int | None = Field(
        default=None,
        strict=True,
        ge=0,
        le=65535,
        description="The port of the set-up page, which is off without one. 0 takes any free port.",
    )
    setup_address: IPvAnyAddress = Field(
        default=IPv4Address("127.0.0.1"),
        description="The address on which the page listens. A phone needs `0.0.0.0`.",
    )
    setup_hosts: tuple[_HostName, ...] = Field(
        default=(),
        max_length=16,
        description="Further names by which a browser may ask for the page, such as a VPN's. The "
        "node's addresses, its host name and that name with `.local` need no entry.",
    )
    setup_behind_https_proxy: bool = Field(
        default=False,
        description="Serves plain HTTP, for a proxy that adds HTTPS. Put the proxy's name in "
        "`setup_hosts`.",
    )

    @property
    def setup_serves_https(self) -> bool:
        return not (self.setup_address.is_loopback or self.setup_behind_https_proxy)
