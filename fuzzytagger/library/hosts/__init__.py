"""Our side of the plugins that run inside photo programs."""
