"""What the two pretrained models share: their weights, their graphs and their files."""
