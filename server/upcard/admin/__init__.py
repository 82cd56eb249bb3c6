"""The operator's API and console. docs/admin.md describes them."""
