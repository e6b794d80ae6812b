"""The command line's subcommands, listed in `cli.COMMANDS`, and what they share.

A subcommand raises ValueError when it cannot do its work. That becomes one line and exit status 2.
"""
