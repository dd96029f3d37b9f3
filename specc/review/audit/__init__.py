"""`specc audit`: what could be wrong and still be accepted."""
