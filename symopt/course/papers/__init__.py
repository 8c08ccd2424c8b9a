"""What an instructor makes from a sheet: its validation, question papers and worked solutions."""
