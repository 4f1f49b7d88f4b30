"""The operations that the commands, the daemon, the page and plugins share."""
