"""The site: one more thin front end of the service. Nothing else imports Django."""
