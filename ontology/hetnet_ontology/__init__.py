"""hetnet's Turtle files: the prediction vocabulary, its SHACL shapes, and mappings."""

from importlib.resources import files

VOCABULARY = files(__name__) / "vocabulary.ttl"
SHAPES = files(__name__) / "shapes.ttl"
