"""The public Python functions. Import them from `optagent`."""
