"""One module per method. ``lscd_gen.scoring.registry`` lists them."""
