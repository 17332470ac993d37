"""The bundled data sets. docs/reference.md describes them and gives their credit."""
