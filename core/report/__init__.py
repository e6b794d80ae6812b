"""Reports of a scan: the record in `report`, and `files.write_report` to save one."""
