"""The scene over time: its keyframes, and its bodies at any moment."""
