"""What operators, panels and overlays are built from. Nothing here reads the scene's geometry.

| for | use |
|---|---|
| adding a feature | `registration`, `menu`, `sidebar` |
| an operator | `operators`, and `save_operator` for one that writes a file |
| long work | `job_operator`, or `background` where there is no operator |
| the mouse and keys | `events`, `viewport`, `drag` |
| showing an answer | `drawing`, `summary`, `units`, `wording` |
"""
