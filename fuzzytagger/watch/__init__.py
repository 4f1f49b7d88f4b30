"""The daemon: events, settling and scans."""
