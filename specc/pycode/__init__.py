"""Python source as data: parsing, scopes, dependency slices, mutations and bundling. Nothing is run."""
