"""Labelled video: manifests, public data sets and cached salience."""
