#!/bin/sh
# Installs the system packages that the build and the tests need, if any is missing.
set -eu

packages="g++ git cmake ninja-build ccache pkg-config python3-dev python3-venv libcli11-dev
          libgtest-dev libzip-dev nlohmann-json3-dev libvulkan1 mesa-vulkan-drivers"
for program in chromium npm; do
  command -v $program >/dev/null || packages="$packages $program"
done

if ! command -v apt-get >/dev/null; then
  echo "Without apt-get, install your system's equivalents of these yourself: $packages" >&2
  exit 0
fi

missing=""
for package in $packages; do
  dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q "ok installed" ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing"
as_root=""
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # The list is meant to split.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
