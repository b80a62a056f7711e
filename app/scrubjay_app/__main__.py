import sys

from scrubjay_app.cli.main import main

sys.exit(main())
