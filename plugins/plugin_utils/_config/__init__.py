"""The inventory's variables: `declarations` lists them, and `variables` reads them into a typed Config."""
