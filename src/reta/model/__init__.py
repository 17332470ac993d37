"""The one `Model`, put together from a class for each job. Its methods only delegate."""
