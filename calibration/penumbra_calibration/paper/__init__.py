"""HOG-S exactly as published, to compare with. The node does not use it."""
