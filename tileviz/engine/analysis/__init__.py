"""One call and one result for each question that a user can ask. Every front end goes through these."""
