from tileviz.cli.main import main

raise SystemExit(main())
