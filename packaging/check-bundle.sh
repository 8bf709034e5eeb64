#!/usr/bin/env bash
# Have the Linux bundle rank, solve and open its window, with no network and an empty home.
#   packaging/check-bundle.sh [ARCHIVE] [SCREENSHOT.png]
# With DINOV2 set to a model's folder, it also runs that network.
# It needs unshare, xvfb-run and xdotool, and for a screenshot ImageMagick.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
  archive=${1:-$(ls -t "$(dirname "$0")"/../dist/tileviz-*.tar.gz | head -1)}
  home=$(mktemp -d)
  trap 'rm -rf "$home"' EXIT
  tar -xzf "$archive" -C "$home"
  env -i HOME="$home" PATH=/usr/bin:/bin LANG=C.UTF-8 DINOV2="${DINOV2:+$(realpath "$DINOV2")}" \
    unshare --map-root-user --net \
    xvfb-run -a -s '-screen 0 1280x720x24' "$(realpath "$0")" --inside "${2:+$(realpath "$2")}"
  exit
fi

cd "$HOME"
tileviz/add-to-menu.sh
tileviz/tileviz --demo 2> window.log &
window=$!
timeout 180 xdotool search --sync --onlyvisible --name 'Sample' > /dev/null
sample=scenery
tileviz/tileviz sample landscapes "$sample" > /dev/null
tileviz/tileviz rank "$sample" --json | grep '"searched": 1691690' > /dev/null
for solver in exact live; do
  tileviz/tileviz decompose "$sample" "$sample/clip.mp4" --solver $solver --out out --formats png,mp4 |
    grep -E 'balloon [0-9]+%' | grep -E 'boat [0-9]+%' > /dev/null
done
tileviz/tileviz decompose "$sample" "$sample/val" --outline --out outlines --formats labels > /dev/null
test -s outlines/shares.csv
tileviz/tileviz audit "$sample" --out audit > /dev/null
test -s audit/audit.html
tileviz/tileviz sample coins coins > /dev/null
test -s tileviz/_internal/tileviz/manual/glossary.md
# With no network, the download must fail with the advice, and not for want of a module.
if tileviz/tileviz decompose "$sample" "$sample/clip.mp4" --features dinov2 2> download.log; then exit 1; fi
grep 'Cannot download.*huggingface.co' download.log | grep -v -i 'module' > /dev/null
if [ -n "$DINOV2" ]; then
  tileviz/tileviz decompose "$sample" "$sample/clip.mp4" --features dinov2 --detail 1 --model "$DINOV2" |
    grep -E 'boat [0-9]+%' > /dev/null
fi
tileviz/tileviz evaluate "$sample" --out charts 2> /dev/null | grep 'Fusion' > /dev/null
test -s charts/confusion.png
[ -z "$2" ] || import -window root "$2"
kill -INT $window
wait $window
if grep Traceback -A 30 window.log; then exit 1; fi
echo "The bundle ranked, outlined, audited, evaluated and opened its window."
