# Makes ./repo, with tests and no ticket, guarded and pushed to ./origin.git, and leaves it on a branch.
set -e
git init -q --bare -b main origin.git
git init -q -b main repo
cd repo
mkdir src tests
echo 'x = 1' >src/a.py
printf 'def test_one():\n    assert x == 1\n\n\ndef test_two():\n    assert x + 1 == 2\n' >tests/test_a.py
agb bootstrap >/dev/null 2>&1
git add -A
git commit -qm 'Set up'
git remote add origin ../origin.git
git push -qu origin main
git switch -qc work
