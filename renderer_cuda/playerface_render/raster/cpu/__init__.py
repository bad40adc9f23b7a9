"""The compiled, threaded CPU back end."""
