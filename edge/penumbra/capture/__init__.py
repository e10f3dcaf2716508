"""Cameras and files, as frames whose time never runs backwards."""
