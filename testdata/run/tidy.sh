# Fails unless runs in $WORK/repo have left nothing but branches and the ledger.
cd "$WORK/repo" || exit 1
left=$(
	git worktree list --porcelain | grep agb-run
	git for-each-ref refs/agb
	find .git -name '*.lock' ! -path '*/gatehouse/*' -o -name '*.agb' -o -name move.json
	find "$HOME/.local/state/gatehouse" -mindepth 1
	git fsck --no-dangling 2>&1 | grep -v '^Checking'
)
[ -z "$left" ] || { echo "left behind: $left"; exit 1; }
