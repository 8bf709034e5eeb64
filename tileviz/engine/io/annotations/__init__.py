"""One reader for each annotation format. A reader only parses: `assembly` finds and checks the pictures."""
