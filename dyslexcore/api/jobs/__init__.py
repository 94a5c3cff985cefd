"""What the dashboard's jobs do."""
