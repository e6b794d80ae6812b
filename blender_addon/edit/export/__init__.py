"""Models with their colliders, as files for engines. They are written from copies of the objects."""
