"""The syntaxes that several formats share, with the line on which each record starts."""
