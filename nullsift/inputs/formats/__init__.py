"""One adapter for each format. Each gives a `Table` of cells, and `inputs.sources` chooses among them."""
