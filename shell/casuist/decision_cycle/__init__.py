"""The decision cycle: retrieve, propose, adapt, guard, select and trace, over a batch of rows."""
