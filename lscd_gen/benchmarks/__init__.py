"""Gold data and metrics, with one module per data set. ``registry`` lists the data sets."""
