"""The speaker, buttons and light in the room. A node without them never imports this."""
