"""One component per node: a decision, connected to its topics."""
