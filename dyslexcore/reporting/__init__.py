"""What is written for readers: methods, reports, a subject's page and a paper's folder."""
