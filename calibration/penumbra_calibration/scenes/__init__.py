"""Generated scenes: a jointed figure, pets and other things that move, seen by any camera."""
