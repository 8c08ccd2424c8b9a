"""Review, results, release and the grade book."""
