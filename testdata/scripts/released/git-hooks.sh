# Fails unless the git hooks pass honest work, and refuse a frozen file at commit and at push.
set -eux
git init -q --bare -b main ../out/origin.git
git push -q ../out/origin.git main
git switch -qc cheat
echo changed >tests/a.txt
git commit -qam cheat 2>../out/refusal && exit 1
grep 'tests/a.txt.*frozen' ../out/refusal
git commit -qnam cheat
git push -q ../out/origin.git cheat >../out/refusal 2>&1 && exit 1
grep 'tests/a.txt.*frozen' ../out/refusal
git switch -q main
git branch -qD cheat
echo honest >>notes.txt
git add -A
git commit -qm honest
