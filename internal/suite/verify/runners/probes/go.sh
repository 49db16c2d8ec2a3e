#!/bin/sh
# Stands in for go, to plant the failing tests and keep the events of go test.
home=${0%/bin/go}
PATH=${PATH%%"$home/bin":*}${PATH#*"$home/bin":}
if [ "$1" = -C ]; then cd "$2" && shift 2 || exit; fi
case "$1 $* " in test*" -c "* | test*" -list"*) exec go "$@" ;; "test "*) shift ;; *) exec go "$@" ;; esac
if [ "$1" = -C ]; then cd "$2" && shift 2 || exit; fi
for arg; do
	shift
	case $arg in -failfast | --failfast) ;; *) set -- "$@" "$arg" ;; esac
done
unset AGB_PROBE

report=$(mktemp "$home/reports/go-XXXXXX")
cp -R "$home/go/planted/." "$AGB_ROOT"
go test -json -count=1 "$@" >"$report"
status=$?
cp -R "$home/go/original/." "$AGB_ROOT"
case " $* " in *" -json "*) cat "$report" ;; esac
# Failed tests are judged by name, and the rest of the command goes on.
if [ -e "$home/masks" ] && grep -q '"Action":"fail"' "$report"; then exit 0; fi
exit $status
