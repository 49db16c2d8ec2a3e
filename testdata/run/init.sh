# init.sh [ID[:NEXT,...]]...
# Commits $WORK/repo with the gate `sh check.sh`, and writes $WORK/plan.json
# with the tickets given, each of which may change ID.txt.
set -e
mkdir -p "$WORK/repo/.adlc" "$WORK/out"
cd "$WORK/repo"
[ -f check.sh ] || echo true >check.sh
[ -f .adlc/gatehouse.json ] || echo '{"gates": ["sh check.sh"]}' >.adlc/gatehouse.json
git init -q -b main $INIT_FLAGS
git add -A
git commit -qm start
[ $# -gt 0 ] || exit 0
for spec; do
	id=${spec%%:*}
	edges=$(echo "${spec#"$id"}" | sed -E 's/^://; s/[^,]+/{"to": "&"}/g')
	tickets="$tickets${tickets:+, }{\"id\": \"$id\", \"title\": \"write $id\", \"body\": \"Write $id.txt.\", \"scope\": [\"$id.txt\"], \"edges\": [$edges]}"
done
echo "{\"repo\": \"$WORK/repo\", \"gate\": {\"test\": \"sh check.sh\"}, \"tickets\": [$tickets]}" >"$WORK/plan.json"
