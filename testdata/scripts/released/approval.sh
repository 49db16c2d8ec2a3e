# Fails unless a released approval lets its content through and no other, and a new one can follow it.
set -eux
echo other >tests/a.txt
git add -A
git commit -qm other 2>../out/refusal && exit 1
grep 'tests/a.txt.*frozen' ../out/refusal

echo approved >tests/a.txt
git add -A
git commit -qm approved

echo later >tests/a.txt
agb approve --reason later
git add -A
git commit -qm later
agb ledger verify
