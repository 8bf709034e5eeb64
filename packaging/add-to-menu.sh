#!/bin/sh
# Put this bundle into the user's menu of applications. Run it again after moving the bundle.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
install -D -m 644 "$here/tileviz.svg" "$data/icons/hicolor/scalable/apps/tileviz.svg"
mkdir -p "$data/applications"
{
  grep -v '^Exec=' "$here/tileviz.desktop"
  printf 'Exec="%s/tileviz" %%f\n' "$here"
} > "$data/applications/tileviz.desktop"
