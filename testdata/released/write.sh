#!/bin/sh
# write.sh FOLDER writes the fixtures of a release, with the binaries that are on the PATH.
# It needs lefthook there too. README.md describes what it writes.
set -eu
out=$(cd "$1" && pwd)
testdata=$(cd "$(dirname "$0")/.." && pwd)
bin=$(dirname "$(command -v agb)")
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
export TESTDATA="$testdata" GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=dev GIT_AUTHOR_EMAIL=dev@example.com GIT_COMMITTER_NAME=dev GIT_COMMITTER_EMAIL=dev@example.com

# start NAME makes a project with one test, and enters it.
start() {
	name=$1
	export WORK="$scratch/$name" HOME="$scratch/$name/.home"
	mkdir -p "$HOME" "$WORK/out" "$WORK/repo/tests" "$WORK/repo/.adlc"
	cd "$WORK/repo"
	git init -q -b main --template=
	echo first >tests/a.txt
}

save() { git add -A && git commit -qm "$1"; }

guard() {
	agb bootstrap "$@"
	agb ticket add T1 --title Login --scope 'src/**' --rails 'tests/**' --risk high
	save guard
}

# pack DESCRIPTION writes the project as one archive, less git's own files and our caches.
pack() {
	git fast-export --all >"$WORK/history"
	cd "$WORK"
	{
		echo "$1"
		find . -type f | cut -c3- | sort |
			grep -Ev '^out/|^\.home/\.local/|\.lock$|^repo/\.git/(objects|refs|logs|index|packed-refs|COMMIT_EDITMSG|ORIG_HEAD)' |
			grep -Ev '^repo/\.git/gatehouse/(copies|replaced|watch|swept|tickets|committed-tickets)' |
			while read -r file; do
				echo "-- $file --"
				sed "s|$WORK|@WORK@|g; s|$bin|@BIN@|g" "$file" | awk 1
			done
	} >"$out/$name.txtar"
}

# record adds an entry of each kind that needs no run, and leaves the last ones uncommitted.
record() {
	agb ticket add T2 --title Finished --rails 'docs/**'
	save ticket
	agb ticket done T2
	agb ticket use T1
	ADLC_BUILD_GATE_BYPASS=1 build-gate T1 --depth 99 --reason 'nearly done'
	save entries
	sh "$testdata/guard/call" pre make
	echo tampered >tests/a.txt
	sh "$testdata/guard/call" post make || true
	agb restore
	rails-guard --ticket T1 --record
	echo approved >tests/a.txt
	agb approve --reason 'the test was wrong'
}

start plain
echo '{"tickets": []}' >.adlc/tickets.json
echo '{"depthThreshold": 7, "bytesThreshold": 9000, "gates": ["true"]}' >.adlc/gatehouse.json
guard
record
pack 'The single-file store, the pointer, settings, an unsigned ledger, and entries that wait for a commit.'

export ADLC_MANIFEST_KEY=example-key-for-tests
start signed
guard
record
pack 'The directory store and a signed ledger.'
unset ADLC_MANIFEST_KEY

start segmented
guard --segments
agb ticket use T1
agb ticket use --none
save pointer
git switch -qc work
record
pack 'A ledger in two segments, on the branch work.'

start clients
guard --client codex --client gemini --client copilot --client cursor --client antigravity
pack "Every client's hook entries, and plain git hooks."

start user
guard
agb bootstrap --remove
agb bootstrap --user --client codex --client gemini --client copilot --client cursor --client antigravity
save user
pack "Every client's hook entries in the user's own settings."

start own-hooks
mkdir -p .git/hooks
printf '#!/bin/sh\necho own check\n' >.git/hooks/pre-commit
chmod +x .git/hooks/pre-commit
guard
pack "Git hooks beside the team's own."

start husky
mkdir -p .husky/_
git config core.hooksPath .husky/_
echo '*' >.husky/_/.gitignore
echo 'echo own check' >.husky/pre-commit
for hook in pre-commit pre-push; do
	printf '#!/bin/sh\nscript=${0%%/_/*}/%s\n[ ! -f "$script" ] || sh -e "$script" "$@"\n' $hook >.husky/_/$hook
	chmod +x .husky/_/$hook
done
guard
pack "Git hooks beside a stand-in for husky 9."

start lefthook
printf 'pre-commit:\n  commands:\n    check:\n      run: echo own check\n' >lefthook.yml
lefthook install
guard
rm -rf .git/hooks .git/info/lefthook.checksum
pack "Git hooks through lefthook. Its own generated hooks name the machine, so they are left out."

start run
echo '{"gates": ["true"]}' >.adlc/gatehouse.json
cat >../plan.md <<'PLAN'
# Letters

## A: write A

Write `A.txt`.

## B: write B

Write `B.txt`.
PLAN
cat >../converter.sh <<'AGENT'
echo '{"gate": {"test": "true"}, "tickets": [
  {"id": "A", "title": "write A", "body": "Write A.txt.", "scope": ["A.txt"], "edges": [{"to": "B"}]},
  {"id": "B", "title": "write B", "body": "Write B.txt.", "scope": ["B.txt"]}]}'
AGENT
echo "echo '{\"gaps\": []}'" >../coldstart.sh
echo "echo '{\"contract\": \"A.txt\"}'" >../reader.sh
echo "echo '{\"divergent\": false, \"divergences\": []}'" >../judge.sh
echo "echo '{\"causes\": []}'" >../premortem.sh
echo 'if [ $ADLC_TICKET = B ]; then kill -INT $(cat $WORK/out/pid); sleep 60; fi; ship' >../prosecutor.sh
guard
cd ..
export AGENT="sh $testdata/run/agent.sh"
agb plan plan.md repo --agent-command "$AGENT"
(cd repo && save plan) || true
sh -c 'echo $$ >out/pid; exec agb run --agent-command "$AGENT"' || true
rm ./*.sh plan.md
cd repo
pack 'A compiled plan, and its run: A merged, and the run was interrupted while B was prosecuted.'

start sweep
echo '{"gates": ["true"]}' >.adlc/gatehouse.json
mkdir src
touch src/a.js src/b.js
guard
cd ..
echo '{"repo": "repo", "gate": {"test": "true"}, "operation": "Comment {target}.", "targetGlob": "src/*.js",
  "scopePerTarget": ["{target}"]}' >sweep.json
echo '[ $ADLC_TICKET = S1 ] && echo // done >src/a.js' >builder.sh
agb sweep --agent-command "$AGENT" || true
rm builder.sh
cd repo
pack 'A sweep of two targets, of which the first merged and the second failed.'
