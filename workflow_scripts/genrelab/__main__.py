import sys

from genrelab.cli.main import main

sys.exit(main())
