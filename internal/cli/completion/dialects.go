package completion

const caseRow = "\t'%s') subcommands='%s' flags='%s' ;;\n"

var bash = dialect{row: caseRow, script: `_%[1]s_command() {
	case $1 in
%[2]s	*) return 1 ;;
	esac
}

_%[1]s() {
	local name=%[1]s typed=${COMP_WORDS[COMP_CWORD]} word subcommands flags
	_%[1]s_command "$name"
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		_%[1]s_command "$name $word" && name="$name $word"
	done
	[[ $typed == -* ]] && subcommands=$flags
	COMPREPLY=($(compgen -W "$subcommands" -- "$typed"))
}

complete -o default -F _%[1]s %[1]s
`}

var zsh = dialect{row: caseRow, script: `#compdef %[1]s

_%[1]s_command() {
	case $1 in
%[2]s	*) return 1 ;;
	esac
}

_%[1]s() {
	local name=%[1]s word subcommands flags
	_%[1]s_command "$name"
	for word in "${(@)words[2,CURRENT-1]}"; do
		_%[1]s_command "$name $word" && name="$name $word"
	done
	[[ $words[CURRENT] == -* ]] && subcommands=$flags
	if [[ -n $subcommands ]]; then compadd -- ${=subcommands}; else _files; fi
}

# The file works both from fpath and when it is sourced.
if [[ $funcstack[1] == _%[1]s ]]; then _%[1]s "$@"; else compdef _%[1]s %[1]s; fi
`}

var fish = dialect{row: "\t\tcase '%s'\n\t\t\tstring join \\n -- '%s' '%s'\n", script: `function __%[1]s_command
	switch $argv[1]
%[2]s	end
end

function __%[1]s_words
	set -l name %[1]s
	for word in (commandline -opc)[2..]
		count (__%[1]s_command "$name $word") >/dev/null; and set name "$name $word"
	end
	set -l row (__%[1]s_command $name)
	string match -q -- '-*' (commandline -ct); and set row $row[2]
	string split -n ' ' -- $row[1]
end

complete -c %[1]s -f -n 'count (__%[1]s_words) >/dev/null' -a '(__%[1]s_words)'
`}

var powershell = dialect{row: "\t\t'%s' = '%s', '%s'\n",
	script: `Register-ArgumentCompleter -Native -CommandName %[1]s -ScriptBlock {
	param($typed, $line, $cursor)
	$commands = @{
%[2]s	}
	$name = '%[1]s'
	foreach ($word in $line.CommandElements | Select-Object -Skip 1) {
		if ($word.Extent.EndOffset -lt $cursor -and $commands.ContainsKey("$name $word")) { $name = "$name $word" }
	}
	$commands[$name][[int]$typed.StartsWith('-')] -split ' ' | Where-Object { $_ -and $_.StartsWith($typed) }
}
`}
