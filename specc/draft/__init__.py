"""`specc draft`: a model answers small questions in Python, and specc writes and checks the YAML."""
