"""What stands in for systemd in a container, and the Home Assistant add-on's options."""
