"""Changing the user's objects, in ways that an error or a cancel takes back. It has no operators or panels.

| to | use |
|---|---|
| shift objects | `move_group`, within `locks`, `move_review` and `anchors`. `pushing` does so |
| turn an object or a bone | `hinge`, by as much as `swing` finds free. `rotation_limit` keeps it there |
| move and turn them freely, put them back, or key them | `poses`. `settling` does so |
| scan what a move came to | `moves` |
| reshape a mesh | `mesh_edit`, with `cage` for where its vertices are shown. `grab` and `clipping` do so |
| change sliders | `shape_keys`, `seams` |
| add colliders | `bound_objects`, with `collider_names` and `collider_colors`. `replacing` does so |
| make a rigid body of them | `compound` |
"""
