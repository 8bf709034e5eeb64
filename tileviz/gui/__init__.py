"""The window. Views render the document and the results of jobs; they compute nothing slow."""
