"""The sandbox's side of a review. Nothing else imports these modules, since they run candidate code."""
