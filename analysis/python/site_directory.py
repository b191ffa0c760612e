"""site_directory.py PREFIX: where below PREFIX this Python looks, or would look, for packages."""

import site
import sys
from pathlib import Path


def main() -> None:
    prefix = Path(sys.argv[1])
    searched = (Path(folder) for folder in site.getsitepackages())
    own = [folder for folder in searched if len(folder.parents) > 2 and folder.parents[2] == prefix]
    usual = prefix / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages"
    print(own[0] if own else usual)


if __name__ == "__main__":
    main()
