"""Code that tests share: meshes, oracles and access to the outside models."""
