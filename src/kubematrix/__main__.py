from kubematrix.cli import main

raise SystemExit(main())
