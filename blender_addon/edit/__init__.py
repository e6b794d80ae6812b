"""The one place that writes Blender's data: shape keys, normals, locations and keyframes."""
