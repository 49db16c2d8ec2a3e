#!/bin/sh
# Writes, to the new folder $1, the state of a release that holds two changes.
set -e
out=$(mkdir "$1" && cd "$1" && pwd) TESTDATA=$(cd "$(dirname "$0")/.." && pwd)
export TESTDATA HOME=/tmp/project/home PATH="$TESTDATA/guard:$PATH"
mkdir /tmp/project "$HOME"
trap 'rm -rf /tmp/project' EXIT
cd /tmp/project
git config --global user.name Test
git config --global user.email test@example.com
project
cd repo
echo 'assert 201' >tests/test_a.py
call pre make
echo cheat | tee tests/test_a.py tests/added.py
call post make || true
mkdir "$out/watch"
cp .git/gatehouse/watch/held* "$out/watch"
cp -R .git/gatehouse/copies "$out"
