"""A knowledge graph: an ontology, entities, and facts that each have a source."""
