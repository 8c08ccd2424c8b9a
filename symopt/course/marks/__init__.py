"""A class's marks: from files of answers to a record, and the folder that holds it."""
