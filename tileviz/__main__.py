import multiprocessing

from tileviz.cli.main import main

# In a frozen bundle, a library's helper process starts this program again, and must not open a window.
multiprocessing.freeze_support()
raise SystemExit(main())
