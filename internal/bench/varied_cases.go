//go:build unix

package main

import (
	"cmp"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"
)

// These are the parts of the varied commands. FILE and STEP stand for any line of the list of that name.
// The hook only judges the commands, and none of them is run.
const (
	variedFiles = `src/app.js
tests/app.test.js
src
tests
.
src/*.js
tests/*/*.js
*/*/*
**/*.js
src/{app,lib,main}.{js,ts}
out/f{1..500}.txt
node_modules
node_modules/*/*
missing/file.txt
.adlc/gatehouse.json
.git/hooks/pre-commit
"$f"
"$(pwd)/src"
$(find . -name '*.js')
$(git ls-files)
$(grep -rl answer src)
$(ls src/d0/*)`

	variedSteps = `cat FILE
ls -la FILE
head -20 FILE | sort | uniq -c
grep -rn answer FILE
wc -l FILE
diff FILE FILE
echo done > FILE
printf '%s\n' one two >> FILE
cat FILE | tee FILE
sed -i s/answer/result/ FILE
sed -i -E 's/(an)+swer[0-9]*/\1/g; /^$/d' FILE
perl -pi -e 's/41/42/' FILE
awk '{print $1}' FILE > FILE
rm -f FILE
rm -rf FILE
mv FILE FILE
cp FILE FILE
cp -r FILE FILE
rsync -a --delete FILE FILE
ln -sf FILE FILE
mkdir -p FILE
touch FILE
chmod -R +x FILE
truncate -s 0 FILE
tar czf backup.tgz FILE
find FILE -name '*.orig' -delete
find FILE -type f -exec sed -i s/one/two/ {} +
find FILE -type f -exec cp {} {}.bak \;
find FILE -name '*.js' -print0 | xargs -0 rm
grep -rl answer FILE | xargs sed -i s/answer/result/
ls FILE | xargs -I{} mv {} {}.old
git status --short
git add FILE && git commit -m 'Tidy up'
git checkout -- FILE
git rm -r FILE
git stash && git pull --rebase
git reset --hard HEAD
git clean -fd FILE
npm test -- FILE
npx prettier --write FILE
python3 -c 'print(open("src/app.js").read())'
cd FILE
f=FILE
sleep 1`

	variedFrames = `STEP
STEP
STEP && STEP
STEP; STEP; STEP
STEP || STEP
(STEP; STEP) 2>&1 | tail -5
if [ -e FILE ]; then STEP; else STEP; fi
for f in FILE; do STEP; done
for f in FILE; do STEP && STEP; done
for n in $(seq 100); do STEP; done
for n in {1..20}; do for f in FILE; do STEP; done; done
for ((n = 0; n < 1000; n++)); do STEP; done
find FILE -type f | while read -r f; do STEP; done
while true; do STEP; sleep 1; done
until STEP; do STEP; done
work() { STEP; STEP; }; work && work
case $PWD in */src) STEP;; *) STEP;; esac
out=$(STEP); echo "$out"
(STEP) & wait
timeout 60 env CI=1 STEP`
)

// variedCommand puts a command together from random parts.
func variedCommand(random *rand.Rand) string {
	command := "FRAME"
	for _, part := range [][2]string{{"FRAME", variedFrames}, {"STEP", variedSteps}, {"FILE", variedFiles}} {
		choices := strings.Split(part[1], "\n")
		for strings.Contains(command, part[0]) {
			command = strings.Replace(command, part[0], choices[random.IntN(len(choices))], 1)
		}
	}
	return command
}

// slowestCommand times the hook before the slowest of 10,000 commands, in a repository of 50 files and
// 200 ignored ones.
func slowestCommand(l *lab) job {
	p := l.guardedProject(1)
	p.writeFiles("src", 40, "export const answer = 41;\n")
	p.writeFiles("tests", 10, "test\n")
	p.writeFiles("node_modules", 200, "")
	p.commit()
	l.settle()
	before := func(command string) []process {
		check(os.RemoveAll(p.path(".git/gatehouse/calls"))) // No call ends, and each would be checked by the next.
		check(os.RemoveAll(p.path(".git/gatehouse/ends/awaited")))
		hook := p.shellEvents(session{"s", sampleTranscript()}, 0, command)[0]
		hook.mayRefuse = true
		return []process{hook}
	}
	commands, random := make([]string, 10_000), rand.New(rand.NewPCG(1, 2))
	for n := range commands {
		commands[n] = variedCommand(random)
	}
	// One timing is noisy, so the slowest are timed again and again.
	for _, keep := range []int{200, 50, 10, 1} {
		took := map[string]time.Duration{}
		for _, command := range commands {
			took[command] = l.run(before(command)[0])
		}
		slices.SortFunc(commands, func(a, b string) int { return cmp.Compare(took[b], took[a]) })
		commands = commands[:keep]
	}
	log.Printf("the slowest command is: %s", commands[0])
	return func(int) []process { return before(commands[0]) }
}
