from playerface.cli.main import main

raise SystemExit(main())
