"""The steps of a validation, and the verdict. `pipeline` has their order."""
