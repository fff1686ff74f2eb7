"""Docker, and the images of environments."""
