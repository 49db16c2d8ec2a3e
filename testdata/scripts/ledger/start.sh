# Makes the current folder a repository with one high-risk ticket, and gives git
# the commands that these scripts share:
#
#   git record REASON   record an override
#   git save REASON     record one and commit it
#   git reasons         print the reasons in the ledger, once it verifies
#   git driver          register the merge driver
set -e
git init -q -b main "$@"
mkdir -p .adlc
echo '{"tickets": [{"id": "T1", "title": "Pay", "risk": "high"}]}' > .adlc/tickets.json
printf '*.lock\n.lineage\n' > .adlc/.gitignore
git add .adlc
git commit -qm start
git config --global alias.record '!ADLC_BUILD_GATE_BYPASS=1 build-gate T1 --depth 99 --reason'
git config --global alias.save '!f() { git record "$1" && git add .adlc && git commit -qm "$1"; }; f'
git config --global alias.reasons '!agb ledger verify >&2 && echo $(agb ledger show | sed -n "s/.*: //p")'
git config --global alias.driver '!git config merge.gatehouse-ledger.driver "agb ledger mend %O %A %B %P" &&
	echo "*.jsonl merge=gatehouse-ledger" > "$(git rev-parse --git-path info/attributes)"'
