"""The one home of results, still and animated.

| module | job |
|---|---|
| `session`, `animated_scan` | Run a scan, and show it |
| `kept`, `store` | A scan as it is held in memory, and each scene's latest ones |
| `saving`, `record` | Keeping those in the .blend, and the data that it stores |
| `narrowing`, `renaming` | What a new scan is of after a look at one pair, and a result under new names |
| `status`, `earlier` | Which findings are accepted or ignored, and which are new or worse |
| `listing`, `filters`, `list_properties` | The list's rows, and the properties that Blender draws them from |
| `rows`, `review_rows` | Drawing the list, and the review's part of the panel |
| `copies`, `names` | Copies in one place as one row, and names that are short but distinct |
| `overlay`, `plot` | The listed findings in the viewport, and the chosen pair's gap over time |
| `focus`, `vantage`, `isolation` | Showing the user one pair |
| `gather`, `pictures` | The `ScanResult` that a report is written from, and its pictures |
| `operators`, `settings` | The bases of operators, and the settings that a scene saves |
| `contact`, `notices`, `verdicts` | The geometry and the words that all of these share |
"""
