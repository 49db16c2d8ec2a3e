package shell

import "github.com/gatehouse/gatehouse/internal/cli/cmdline"

// A writer says which files a program writes. Lists are separated by spaces.
// To teach the analysis a program, add a row to writers and a case to the corpus.
type writer struct {
	names   string
	verb    string // the subcommands that write, if only some do
	valued  string // options that take a value, besides those of output and folder
	needs   string // options of which one must be given
	unless  string // options with which nothing is written
	output  string // options whose value is a file that is written
	folder  string // options whose value is a folder that gets new files
	targets targets
}

// targets says what a program does to its operands.
type targets int

const (
	noOperand     targets = iota
	firstOperand          // is the output
	everyOperand          // gets new content
	secondOperand         // is the output
	namePrefix            // the second starts the names of new files
	reformatted           // each may be rewritten; folders are left to the check after the call
	afterScript           // the same, for all but the first
)

var writers = []writer{
	// Files and text.
	{names: "truncate", valued: "-s -r --size --reference", targets: everyOperand},
	{names: "shred", valued: "-n -s --iterations --size", targets: everyOperand},
	{names: "fallocate", valued: "-l -o --length --offset", targets: everyOperand},
	{names: "mkfifo", valued: "-m", targets: everyOperand},
	{names: "sort shuf", valued: "-k -t -S -T -n?", output: "-o --output"},
	{names: "uniq", valued: "-f -s -w", targets: secondOperand},
	{names: "xxd", valued: "-c -g -l -o -s -n", targets: secondOperand},
	{names: "split", valued: "-a -b -C -l -n -t", targets: namePrefix},
	{names: "csplit", output: "-f --prefix"},
	{names: "iconv base64 tree pandoc cc gcc g++ clang clang++ rustc", output: "-o --output"},
	{names: "openssl", output: "-out -keyout"},
	{names: "json.tool", valued: "--indent", targets: secondOperand},
	{names: "dos2unix unix2dos", unless: "-n -i --newfile --info", targets: reformatted},
	{names: "yq", needs: "-i --inplace --in-place", targets: afterScript},
	{names: "sd", unless: "-p --preview", targets: afterScript},
	// Archives.
	{names: "zip", valued: "-x -i -b -n -P", targets: firstOperand},
	{names: "unzip", valued: "-x -P", unless: "-l -t -p -c -v -z -Z", folder: "-d"},
	// Git's commands that write a file by name.
	{names: "git", verb: "archive", output: "-o --output"},
	{names: "git", verb: "diff log show", output: "--output"},
	{names: "git", verb: "format-patch", folder: "-o --output-directory"},
	{names: "git", verb: "merge-file", valued: "-L", unless: "-p --stdout", targets: firstOperand},
	// Downloads.
	{
		names: "curl", valued: "-H -d -X -u -A -e -F -T -b -w -m -x",
		output: "-o -D -c --output --dump-header --cookie-jar", folder: "--output-dir",
	},
	{names: "wget", output: "-O -o -a --output-document --output-file", folder: "-P --directory-prefix"},
	// Formatters and fixers.
	{names: "gofmt goimports gofumpt shfmt", valued: "-r -i -local", needs: "-w --write", targets: reformatted},
	{
		names: "go", verb: "build test", valued: "-count -coverpkg -covermode -mod -timeout",
		output: "-o -coverprofile -cpuprofile -memprofile",
	},
	{names: "prettier", valued: "--config --ignore-path", needs: "-w --write", targets: reformatted},
	{names: "eslint stylelint standard markdownlint", valued: "-c --config", needs: "--fix", targets: reformatted},
	{names: "biome", needs: "--write --apply --fix", targets: reformatted},
	{
		names: "black isort rustfmt", valued: "--config --exclude --extend-exclude --skip",
		unless: "--check-only --diff -c", targets: reformatted,
	},
	{
		names: "ruff deno terraform", verb: "format fmt", valued: "--config --exclude",
		unless: "--check --diff", targets: reformatted,
	},
	{
		names: "ruff", verb: "check", valued: "--config --exclude", needs: "--fix",
		unless: "--diff", targets: reformatted,
	},
	{names: "autopep8 autoflake yapf clang-format", needs: "-i --in-place", targets: reformatted},
	{names: "rubocop", valued: "-c --config", needs: "-a -A --autocorrect-all", targets: reformatted},
}

func (s *shell) tableWriter(name string, args []string) {
	for i := range writers {
		switch w := &writers[i]; {
		case !among(name, w.names):
		case w.verb == "":
			s.follow(w, args)
		case len(args) > 0 && among(args[0], w.verb):
			s.follow(w, args[1:])
		}
	}
}

func (s *shell) follow(w *writer, args []string) {
	o := cmdline.Parse(args, w.valued+" "+w.output+" "+w.folder)
	if w.needs != "" && !o.Has(w.needs) || o.Has(w.unless) {
		return
	}
	for _, file := range o.Values(w.output) {
		s.writeOutput(file)
	}
	for _, dir := range o.Values(w.folder) {
		s.writeInto(dir)
	}
	for i, file := range o.Operands {
		switch how := w.targets; {
		case how == everyOperand, how == firstOperand && i == 0, how == secondOperand && i == 1:
			s.writeOutput(file)
		case how == namePrefix && i == 1:
			s.write(file+AnyName, unknown)
		case how == reformatted:
			s.format(file)
		case how == afterScript && i > 0:
			if s.lookup(file).isFile() {
				s.edit(file, true, func(string) bool { return true }) // It may find nothing to change.
			}
		}
	}
}
