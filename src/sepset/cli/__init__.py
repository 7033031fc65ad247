"""The `sepset` command. Modules here import the library only when a command runs."""
