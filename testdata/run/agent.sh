# Stands in for a model. It notes each call in $WORK/out, then runs
# $WORK/ROLE.sh if there is one, with $TRY counting that role's calls for the
# ticket. By default a builder adds a line to ID.txt and a prosecutor ships.
echo "$AGB_ROLE $ADLC_TICKET $AGB_TIER" >>"$WORK/out/calls"
TRY=$(grep -c "^$AGB_ROLE $ADLC_TICKET " "$WORK/out/calls")
PROMPT="$WORK/out/$AGB_ROLE-$ADLC_TICKET-$TRY"
cat >"$PROMPT"
build() { echo "by $ADLC_TICKET" >>"$ADLC_TICKET.txt"; }
ship() { echo '{"verdict": "ship", "findings": []}'; }
await() { for _ in $(seq 1200); do "$@" >/dev/null 2>&1 && return; sleep 0.05; done; exit 9; }
if [ -f "$WORK/$AGB_ROLE.sh" ]; then
	. "$WORK/$AGB_ROLE.sh"
elif [ "$AGB_ROLE" = builder ]; then
	build
else
	ship
fi
