"""Set the course up if need be, then open it. `python run.py --help` lists what else it does.

Even Python 2 must be able to read this file, to say what to install. The work is in src/toolcourse_setup.
"""

import os
import sys

if __name__ == "__main__":
    if tuple(sys.version_info) < (3, 11):
        sys.exit(
            "This course needs Python 3.11 or later and this is Python "
            + sys.version.split()[0]
            + ", so install a newer one from https://www.python.org/downloads/ and run this file with it."
        )
    sys.path.insert(0, os.path.join(os.path.dirname(os.path.realpath(__file__)), "src"))
    from toolcourse_setup.commands import main

    sys.exit(main(sys.argv[1:]))
