import sys

from oarlock_cli.main import main

sys.exit(main())
