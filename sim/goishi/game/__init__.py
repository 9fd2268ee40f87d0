"""Games and the sandbox, which join the rules to the hand. Other packages use `Table` and `Sandbox`."""
