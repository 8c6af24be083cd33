"""The Python interface, which the commands mirror. Each function imports the heavy libraries only when it runs."""
