"""Loading, learning and updating a domain's `KnowledgeBase`."""
