"""What `import penumbra` offers, a module for each name. See docs/python.md."""
