"""The past cases that a domain's files hold, and their vote on new problems."""
