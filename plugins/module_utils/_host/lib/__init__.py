"""Commands, files, locks and the store, which all other host code uses."""
