"""Reading a research project's dependency files. None of the project's code is run."""
