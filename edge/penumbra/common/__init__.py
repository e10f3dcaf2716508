"""Small pieces that the node, the hub and the tools all use."""
