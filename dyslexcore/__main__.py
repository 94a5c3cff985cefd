import sys

from dyslexcore.cli.main import main

sys.exit(main())
