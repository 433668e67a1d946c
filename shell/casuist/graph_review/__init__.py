"""A domain's graph at work: in its rules, in the logbook, and grown from documents."""
