"""The `tagger` command: one small file per subcommand."""
