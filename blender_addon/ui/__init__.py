"""What operators, panels and overlays are built from. Nothing here knows about scans."""
