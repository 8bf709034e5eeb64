"""Write annotations in the formats that other tools read. docs/formats.md describes what is kept."""
