from toolcourse.cli import main

raise SystemExit(main())
