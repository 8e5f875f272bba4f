"""Labels added to the user's own records, with no other change to them."""
