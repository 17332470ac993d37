"""A whole report, from the sections that each kind of model supplies."""
