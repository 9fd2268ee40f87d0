"""The command line. Each command imports its heavy libraries only when it runs."""
