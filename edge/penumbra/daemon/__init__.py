"""`penumbra run`: the pipeline between a camera and a broker, with the clocks and files."""
