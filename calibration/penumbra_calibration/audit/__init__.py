"""Measures what each way of hiding people still gives away. `make audit` runs it."""
