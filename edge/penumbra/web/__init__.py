"""What the set-up page and the hub's dashboard share."""
