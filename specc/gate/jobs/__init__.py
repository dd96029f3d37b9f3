"""The sandbox's side of each check. Nothing else imports these modules, since they run candidate code."""
