"""The anonymised pictures that go with alerts."""
