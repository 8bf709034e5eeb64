"""Tables of labels, boxes or events. `header` finds the rows, `columns` their meaning, `parser` records."""
