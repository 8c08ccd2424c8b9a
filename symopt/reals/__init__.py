"""Facts about real expressions: enclosure, domain, equality, sign and all roots."""
