# entries.sh CLIENT:FILE... fails unless the hook entries in each file guard, before a call and after it.
set -eux
for pair; do
	client=${pair%%:*}
	grep -E '^ *"(command|bash)": .*exec agb-hook [a-z]+[";]' "${pair#*:}" |
		sed -E 's/^[^:]*: "//; s/",?$//; s/\\(.)/\1/g' | sort -u >../out/commands
	[ -s ../out/commands ]
	while read -r HOOK; do
		export HOOK
		play="sh $TESTDATA/guard/play $client"
		before=$play
		case $HOOK in *awaited*) before="env HOOK= $play" ;; esac # That entry is only for the end of a call.
		$before pre 'rm tests/a.txt' 2>../out/refusal && exit 1
		grep 'tests/a.txt is frozen' ../out/refusal
		$before pre make
		echo changed >tests/a.txt
		$play post make 2>../out/refusal && exit 1
		grep 'tests/a.txt' ../out/refusal
		agb restore
	done <../out/commands
done
