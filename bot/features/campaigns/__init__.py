"""Starting, running, exporting and importing a campaign."""
