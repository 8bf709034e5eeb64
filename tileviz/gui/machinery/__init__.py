"""What every panel runs on: the open document, background jobs, actions and exports."""
