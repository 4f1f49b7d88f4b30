"""The one step behind every command: bringing a photo's files and its entry into agreement."""
