#!/bin/sh
# Stands in for cargo, to plant the failing tests and keep what cargo test prints.
home=${0%/bin/cargo}
PATH=${PATH%%"$home/bin":*}${PATH#*"$home/bin":}
verb=
for arg; do
	case $arg in test | t) verb=$arg && break ;; -* | +*) ;; *) break ;; esac
done
case "$verb $* " in " "* | *" --no-run "* | *" --list "*) exec cargo "$@" ;; esac
for arg; do
	shift
	case $arg in
	-q | --quiet | --no-fail-fast) ;;
	"$verb") set -- "$@" "$arg" --no-fail-fast && verb=-q ;;
	*) set -- "$@" "$arg" ;;
	esac
done
unset AGB_PROBE

report=$(mktemp "$home/reports/cargo-XXXXXX")
cp -R "$home/cargo/planted/." "$AGB_ROOT"
CARGO_TERM_QUIET=false cargo "$@" >"$report" 2>&1
status=$?
cp -R "$home/cargo/original/." "$AGB_ROOT"
cat "$report"
# Failed tests are judged by name, and the rest of the command goes on.
if [ -e "$home/masks" ] && grep -q 'test result: .*FAILED' "$report"; then exit 0; fi
exit $status
