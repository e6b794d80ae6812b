"""Reading a model. Blender's importers are the readers, and each module here makes up for what one lacks."""
