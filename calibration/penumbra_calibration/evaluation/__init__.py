"""How well the pipeline does on video that it was not trained on."""
