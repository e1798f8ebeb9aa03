#!/bin/sh
# Installs the Python package as users do, in fresh environments outside the checkout, and runs the
# README's example: once from a wheel, and once from a git repository of the working tree.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

awk '/^```python$/ { inside = 1; next } /^```$/ && inside { exit } inside' "$checkout/README.md" >example.py
echo 'assert xp.default_device().info.type != "host"' >>example.py

try() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet "$2"
  "$1/bin/python" example.py
  test -f "$1"/lib/python3*/site-packages/wgtensor/_core.pyi
}

"$checkout/.venv/bin/pip" wheel --quiet --no-deps --wheel-dir . "$checkout"
try from-wheel ./wgtensor-*.whl

git init --quiet source
git -C source --work-tree "$checkout" add --all
git -C source -c user.name=test -c user.email=test@localhost commit --quiet --message "Working tree"
try from-git "git+file://$scratch/source"
