# Sourced by the scripts of this folder. A host's merge button is a fresh clone with no hooks and no driver.
set -e

# team makes ./origin.git and ./repo. T1 freezes tests/**, and trunk lists ./lead as a signer.
# Its ledger has segments, unless the argument is "single".
team() {
	for key in lead other; do ssh-keygen -qt ed25519 -N '' -C $key@example.com -f "$WORK/$key"; done
	sh "$TESTDATA/scripts/git/project.sh"
	cd "$WORK/repo"
	git switch -q main
	seq 1 40 >tests/long.js
	[ "$1" = single ] || agb bootstrap --segments
	agb signers add "$WORK/lead.pub"
	git add -A
	git commit -qnm team
	git push -q --no-verify origin main
} >/dev/null 2>&1

save() { git add -A && git commit -qm "$1" && git push -qf origin HEAD; }

# refused TEXT COMMAND... requires that the command fails, and says TEXT.
refused() { expected=$1 && shift && ! "$@" 2>"$WORK/said" && grep -q -- "$expected" "$WORK/said"; }

host() { cd "$(mktemp -d "$WORK/host.XXXXXX")" && git clone -q "$WORK/origin.git" .; }

# ci BRANCH FLAG... judges a pull request as GitHub checks it out.
ci() (
	host && git checkout -q --detach && git merge -q --no-ff --no-edit "origin/$1" >/dev/null && shift &&
		CI=true rails-guard --base origin/main "$@"
)

# button squash|rebase|merge BRANCH merges a pull request, and judges the push to trunk.
button() (
	host
	before=$(git rev-parse HEAD)
	case $1 in
	squash) git merge -q --squash "origin/$2" && git commit -qm "$2" ;;
	rebase) git switch -q "$2" && git rebase -q --force-rebase main && git switch -q main && git merge -q "$2" ;;
	merge) git merge -q --no-ff --no-edit "origin/$2" ;;
	esac
	git push -q origin main
	CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=$before rails-guard
) >/dev/null
