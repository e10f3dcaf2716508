"""The MQTT side of the node."""
