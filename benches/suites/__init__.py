"""A suite is a function that prints tables. Its one argument says whether to run the peers."""
