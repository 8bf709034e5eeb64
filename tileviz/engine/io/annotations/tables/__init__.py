"""Tables of labels, boxes or events: `sheet` finds the rows, `columns` their meaning, `parser` the records."""
