"""Training, storage and evaluation of the models that a domain declares."""
