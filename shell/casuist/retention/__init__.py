"""Step 7: the cases that people retain, import, revise and withdraw, kept in the logbook."""
