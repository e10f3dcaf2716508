"""The hub: one more MQTT client, which rings phones, serves a dashboard and remembers."""
