"""Writing and publishing sheets, and the people of the course."""
