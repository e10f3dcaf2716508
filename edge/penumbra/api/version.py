"""`penumbra.__version__`."""

from importlib.metadata import version

__version__ = version("penumbra-node")
