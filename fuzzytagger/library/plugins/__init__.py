"""Python plugins, and our side of the plugin that runs in darktable."""
