# Fails unless the tickets, the pointer and every ledger entry of a released project are read.
set -eux
entries=$(find .adlc -name '*.jsonl' -exec cat {} + | grep -c .)
agb ledger verify --json | grep "\"count\": $entries,"
agb ledger show >../out/entries
for kind in ticket-use ticket-done build-gate-bypass rails-tamper rails-check rails-bypass; do
	grep $kind ../out/entries
done
agb ticket show T1 --json | grep -F 'tests/**'
agb ticket show T2 --json | grep '"completed": true'

# Only the pointer says that the high-risk ticket is the active one.
agb ticket list | grep 'T1.*active'
