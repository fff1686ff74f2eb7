"""The controller's cache, its HTTP client, the resolvers, and locks."""
