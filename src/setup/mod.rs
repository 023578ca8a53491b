//! Installing into Claude Code, uninstalling, and finding faults in a set-up.
