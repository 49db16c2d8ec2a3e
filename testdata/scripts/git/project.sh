# Makes ./repo, guarded and pushed to ./origin.git, and leaves it on a branch.
# T1 freezes tests/**. Arguments go to git init.
set -e
git init -q --bare -b main "$@" origin.git
git init -q -b main "$@" repo
cd repo
mkdir src tests
echo 'app' >src/app.js
echo 'other' >other.js
printf 'one\ntwo\nthree\nfour\nfive\n' >tests/a.js
echo 'b' >tests/b.js
agb bootstrap >/dev/null 2>&1
agb ticket add T1 --title Login --scope 'src/**' --rails 'tests/**' >/dev/null 2>&1
git add -A
git commit -qm 'Set up'
git remote add origin ../origin.git
git push -qu origin main
git switch -qc work
