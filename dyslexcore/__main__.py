import sys

from dyslexcore.cli import main

sys.exit(main())
