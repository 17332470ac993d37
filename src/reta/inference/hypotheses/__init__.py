"""F tests of terms, of nested models and of linear restrictions."""
