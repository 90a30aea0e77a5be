"""Storage on disk, in directories of JSON and .npy files. docs/workspace.md gives the format."""
