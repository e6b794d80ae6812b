"""Which verdict a pair of meshes gets, and why."""
