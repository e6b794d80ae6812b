"""What gets a bound, and the fitting of each kind."""
