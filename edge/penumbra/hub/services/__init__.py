"""The services that carry a notification to a phone."""
