"""The main window, with its bars and dialogs. It puts the other rooms together."""
