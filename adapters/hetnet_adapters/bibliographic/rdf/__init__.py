"""Records in RDF vocabularies, which mappings written in Turtle put on the schema."""
