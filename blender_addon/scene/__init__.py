"""Reading Blender's scene as core bodies, and knowing when it has changed.

| to | use |
|---|---|
| say what to read | `request`: a scope, a kind of shape and a tolerance |
| read it once | `bodies` gives a `SceneBodies`. It rests on `instances`, `geometry` and `physics` |
| own up to what was left out | `omissions` |
| keep up with edits | `tracker`: a `SceneTracker` says what is stale, and a `Follower` answers again |
| read it at other frames | `animation`, which puts the frame and unkeyed values back afterwards |
| fit bounds | `bounds` |
| keep the review in the .blend | `stored_review` |

A reader is a job on the current view layer. Its result holds no Blender data, only `session_uid` numbers,
so it can be kept across events, renames and undo.

The geometry cache is keyed by content and so cannot go stale. An entry lives for as long as some result
refers to it: keep the last result until the next has been read, and unchanged meshes come back as
the same objects, with everything that core has derived from them.
"""
