"""The trace step: which rules, cases and unknown inputs each selected outcome depends on."""
