# With config.yaml, this lets Home Assistant install the repository as an add-on.
name: Penumbra
