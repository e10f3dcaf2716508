"""What `import penumbra` offers, a module for each name. See docs/reference/python.md."""
