#!/bin/sh
# Installs into a folder, from conda-forge, what builds and tests the JavaScript package, the
# sanitizers of its Clang, and the PyTorch that tests compare with.
set -eu

folder=$1
if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "The build and the tests need tools from conda-forge; install micromamba first." >&2
  exit 1
fi

install() {
  prefix=$folder/$1
  shift
  echo "Installing $*"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

install emscripten emscripten=4.0.9 compiler-rt
# That package pins an older Binaryen, with which an optimised link fails.
install binaryen binaryen=121
# Dawn refuses Debian's older software adapter.
if [ "$(uname)" = Linux ]; then install lavapipe mesa-lavapipe=26; fi
# PyPI's PyTorch needs gigabytes of CUDA packages.
install oracle pytorch-cpu=2.13.0 transformers=5.17.0 safetensors=0.8.0
