package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// Which writes are refused is tested against real bash, in package toolcall.

func scratch(t testing.TB) Host {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a", "b", "d/x", "d/y", ".git/HEAD"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(name+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Host{
		Dir:      dir,
		Getenv:   func(name string) string { return map[string]string{"ADLC_TICKET": "T1"}[name] },
		GitAlias: func(_, name string) string { return map[string]string{"ci": "commit -n", "loop": "loop"}[name] },
	}
}

// written lists a report's writes as "kind path".
func written(host Host, report Report) string {
	var lines []string
	for _, w := range report.Writes {
		rel, _ := filepath.Rel(host.Dir, w.Real)
		kind := []string{"content", "edit", "format", "replace", "remove", "mode", "seal"}[w.Kind]
		lines = append(lines, kind+" "+filepath.ToSlash(rel))
	}
	return strings.Join(lines, ", ")
}

// These programs are not on every machine, so the corpus cannot run them.
func TestWrites(t *testing.T) {
	host := scratch(t)
	for command, want := range map[string]string{
		"sudo -u root tee a":                   "content a",
		"gsed -i '' s/a/b/ a":                  "edit a",
		"gawk -i inplace '{print}' n=1 a":      "edit a",
		"ruby -rjson -pi -e 'x' a":             "edit a",
		"jq . a | sponge a":                    "content a",
		"yq -i .x=1 a":                         "edit a",
		"npx prettier --write a d":             "format a",
		"npx prettier --check a":               "",
		"uv run ruff format a":                 "format a",
		"python3 -m black --check a":           "",
		"gofmt -l -w a":                        "format a",
		"go test -count=1 -coverprofile=c ./d": "content c",
		"rsync -a d/ e":                        "replace e/x, replace e/y",
		"rsync -an d/ e":                       "",
		"rsync -a --exclude x d/ e":            "replace e/y",
		"rsync -a --exclude-from=a d/ e":       "",
		"rename s/a/c/ a b":                    "remove a",
		"xz a":                                 "content a.xz, remove a",
		"mkdir e; rsync -a --delete e/ d":      "remove d/x, remove d/y",
		"wget -qO a example.invalid":           "content a",
		"curl -sSLo a example.invalid":         "content a",
		"curl -so - example.invalid":           "",
		"chmod 600 d a; chmod 700 d":           "seal d, mode a",
		"rm $UNSET/a; cd $UNSET; rm b":         "",
		"echo > $(date).txt":                   "",
		"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a\n*** Move to: c\n" +
			"*** Delete File: b\n*** End Patch\nEOF": "remove a, content c, remove b",
	} {
		if got := written(host, Analyze(command, host)); got != want {
			t.Errorf("%s\n got %q\nwant %q", command, got, want)
		}
	}
}

func TestFindLeavesPackagesAlone(t *testing.T) {
	host := scratch(t)
	const command = "mkdir -p node_modules/p; : > node_modules/p/x; find . -name x | grep -v nothing | xargs rm"
	if got, want := written(host, Analyze(command, host)), "content node_modules/p/x, remove d/x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFoldersAreListedOnlyForWriters(t *testing.T) {
	host := scratch(t)
	for command, want := range map[string]bool{
		"find / | head; go version":                        false,
		"find / -name x | xargs grep y; make":              false,
		"find / | while read f; do wc $f; done; make":      false,
		`n=$(find / -type f | wc -l); make "N=$n"`:         false,
		"ls /*/*/* | sort; go vet d/*":                     false,
		"for f in d/*; do python3 $f; done 2>/dev/null":    false,
		"grep -rl x . | xargs sed -i s/x/y/":               false,
		"git ls-files | xargs rm":                          false,
		"find d -delete":                                   true,
		"find d | xargs rm":                                true,
		"git apply d/*":                                    true,
		"for f in d/*; do case $f in *x) rm $f; esac done": true,
	} {
		stmts, _ := parse(command)
		first := newShell(host, &Report{})
		first.list(stmts)
		if first.folders.entries > 0 || first.needsFolders() != want {
			t.Errorf("%s: listed %d entries, second pass %v", command, first.folders.entries, first.needsFolders())
		}
	}
}

func TestReadOnly(t *testing.T) {
	host := scratch(t)
	for _, command := range []string{
		"", "cat a", "ls -la d/*",
		"cd d && grep -rn x . | sort | uniq -c | head -5", "git status --short", "git -C d --no-pager log -n 3",
		"git diff HEAD~1 -- d 2>&1", "git branch --show-current", "sed -n '1,5p' a",
		"sed 's/a/b/g;/x/d' d/*", "find . -name '*.go' 2>/dev/null",
		`for f in d/*; do wc -l "$f"; done`, "LC_ALL=C sort a", "awk -F: '{print $1}' a",
		`echo "$(pwd)"`, "[ -f a ] && cat a", "rg -n x",
		"find . -type f -exec grep -l x {} +", "find d -print0 | xargs -0 wc -l",
		"diff <(cat a) b", "cat <<EOF\n$HOME\nEOF", "wc -l < a", "sed 's/[[:space:]]*$//' a",
	} {
		if !Analyze(command, host).ReadOnly {
			t.Errorf("not read-only: %s", command)
		}
	}
	for _, command := range []string{
		"cat a > b", "cat a >& b", "cat a <> b", "./cat a", "$x a",
		"cat $(rm a)", "cat <<EOF\n`rm a`\nEOF", "cat a &", "cat a; if",
		"sed -i p a", "sed -n 'w b' a", "sed s/a/b/w\\ b a", "sed s/a/b/e a",
		"sed -f b a", "sed -n p *", "sed -{n,i} p a", "sed $x p a",
		"sed --in-pl p a", "sed -n p* a", "sort -ro a b", "sort --out=a b", "uniq a b",
		"uniq d/*", "find . -delete", "find . -fprint a", `awk '{print > "a"}'`,
		`awk 'BEGIN{system("x")}'`, "awk -f a", "git diff --output=a", "git -c core.pager=x log",
		"git grep -Ox y", "git branch x", "git stash",
		"git ci", "PAGER=x git log", "PATH=.; cat a", "for PATH in .; do cat a; done",
		"cat() { rm a; }; cat", "false && rm a", "env rm a",
		"echo ${x@P}", "echo $((x))", "echo ${a[x]}", "echo ${!x}",
		"printf -v PATH .", "rg --pre=x y", "echo ${x:-$(rm a)}", "tree -o a",
		"find . -exec cat {} + -delete", "find . -exec {} +", "find . -execdir cat {} +",
		"ls | xargs sort", "ls | xargs -I cat cat", "ls | xargs $x cat",
		"sed 's/[/]/a/w b' a", "sed --expr 'w b' a", "sort -T -- -o a b", "o=-v; [ $o x ]", "cat a {fd}>/dev/null",
	} {
		if Analyze(command, host).ReadOnly {
			t.Errorf("read-only: %s", command)
		}
	}
}

func TestBackgroundAndRestore(t *testing.T) {
	host := scratch(t)
	for command, want := range map[string][2]bool{
		"make &": {true, false}, "nohup make": {true, false},
		"sh -c 'setsid make'": {true, false}, "coproc make": {true, false},
		"make && make 2>&1": {}, "echo '&' > a": {}, "cat a": {},
		"agb restore": {false, true}, "cd d && /opt/bin/agb restore 2>&1 | tail": {false, true},
		"agb restore; make": {}, "agb restore > a": {}, "agb restore $(make)": {}, "echo agb restore": {},
	} {
		if report := Analyze(command, host); [2]bool{report.Background, report.Restore} != want {
			t.Errorf("%s: background %v, restore %v", command, report.Background, report.Restore)
		}
	}
}

func TestSwitches(t *testing.T) {
	const leaves, picks = "leaves the active ticket", "picks another ticket with ADLC_TICKET"
	host := scratch(t)
	for command, want := range map[string][]Switch{
		"git ci":                        {{Dir: host.Dir, Reason: "skips git's hooks with --no-verify"}},
		"agb ticket use T2":             {{Dir: host.Dir, Moves: true, Reason: leaves, Ticket: "T2"}},
		"ADLC_TICKET=T2 git commit":     {{Dir: host.Dir, Moves: true, Reason: picks, Ticket: "T2"}},
		"env -u ADLC_TICKET git commit": {{Dir: host.Dir, Reason: "changes ADLC_TICKET for a gate"}},
		"pre-commit uninstall":          {{Dir: host.Dir, Reason: "removes git's hooks with pre-commit uninstall"}},
		"ADLC_TICKET=T1 git commit":     nil,
		"ADLC_TICKET=T2 make":           nil,
		"agb ticket use T2 -h":          nil,
	} {
		if got := Analyze(command, host).Switches; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}

// Each of these would run for hours or fill the memory. What follows it is still seen.
func TestHostileInputIsBounded(t *testing.T) {
	host := scratch(t)
	for name, command := range map[string]string{
		"braces":     "touch " + strings.Repeat("{a,b}", 60),
		"sequence":   "for i in {1..999999999}; do for j in {1..999999999}; do :; done; done",
		"loops":      strings.Repeat("while true; do ", 20) + ":" + strings.Repeat("; done", 20),
		"recursion":  "f() { f | f; f; }; f",
		"eval":       `x='eval "$x"; eval "$x"'; eval "$x"`,
		"doubling":   "x=a; y=(a); while :; do x=$x$x; y=(${y[@]} ${y[@]}); done",
		"nesting":    strings.Repeat("( ", 2000) + ":" + strings.Repeat(" )", 2000),
		"branches":   strings.Repeat("if x; then y=1; else y=2; fi; ", 5000) + ":",
		"wrappers":   strings.Repeat("env nice xargs ", 5000) + ":",
		"printf":     "while :; do printf %9999999s x | cat > c; done",
		"copies":     "i=0; while :; do cp -r d d/$((i++)); done",
		"links":      "ln -s l l; ln -s m/m m; cat l m/m/m > c",
		"alias":      "git loop",
		"own script": "echo 'sh s; sh s' > s; sh s",
		"globs":      "ln -s . d/p; ln -s . d/q; touch d" + strings.Repeat("/*", 40),
		"appends":    "echo x > c; while :; do cat c c >> c; done",
		"traps":      `t() { (trap t EXIT; trap t INT); }; t`,
		"deep":       "i=0; while :; do mkdir -p " + "$((i++))" + strings.Repeat("/e", 2000) + "; done",
	} {
		t.Run(name, func(t *testing.T) {
			if got := written(host, Analyze(command+"\nrm b", host)); !strings.HasSuffix(got, "remove b") {
				t.Errorf("the last write was missed: %.100s", got)
			}
		})
	}
}

func TestQuotedNamesAreReadExactly(t *testing.T) {
	host := scratch(t)
	testenv.Property(t, func(t *rapid.T) {
		letters := rapid.RuneFrom([]rune("a é*?[]{},$`'\"~#;&|<>()!\n\t"))
		name := "f" + rapid.StringOfN(letters, 0, 12, -1).Draw(t, "name")
		quoted, err := syntax.Quote(name, syntax.LangBash)
		if err != nil {
			t.Fatal(err)
		}
		forms := []string{": > %", "touch %", `x=%; tee "$x"`, `sh -c 'cp a "$0"' %`}
		command := rapid.SampledFrom(forms).Draw(t, "command")
		command = strings.Replace(command, "%", quoted, 1)
		if got := written(host, Analyze(command, host)); got != "content "+name {
			t.Fatalf("%s: got %q", command, got)
		}
	})
}

// FuzzAnalyze calls analyze, so that a panic is not hidden. Nothing is run.
func FuzzAnalyze(f *testing.F) {
	host := scratch(f)
	corpus, _ := filepath.Glob("../testdata/shell/*.txt")
	for _, path := range corpus {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for command := range strings.SplitSeq(string(data), "\n== ") {
			_, command, _ = strings.Cut(command, "\n")
			f.Add(command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		var report Report
		analyze(command, host, &report)
		for _, w := range report.Writes {
			if !rooted(w.Path) || !rooted(w.Real) || !known(w.Path+w.Real) {
				t.Errorf("write to %q, really %q", w.Path, w.Real)
			}
		}
		if report.ReadOnly { // the walk must agree with the look at the syntax
			stmts, _ := parse(command)
			newShell(host, &report).apart(stmts...)
			if len(report.Writes)+len(report.Git) > 0 {
				t.Errorf("read-only, but %+v", report)
			}
		}
	})
}
