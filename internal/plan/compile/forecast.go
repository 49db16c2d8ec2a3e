package compile

import (
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/plancore"
)

const (
	historyDepth = "500"
	// bulkCommit is the number of files past which a commit, such as an import
	// or a reformatting, says nothing of what belongs together.
	bulkCommit = 20
	// Two tickets are coupled if their files changed together this often, and
	// in at least half the commits of the less changed one.
	coupledCommits = 3
)

// forecastWidth returns how many tickets are worth running at once: the widest
// wave, counting once the tickets that will probably trouble each other though
// their scopes are apart. With an error, the width goes by the plan alone.
func forecastWidth(plan *plancore.Plan, project planfile.Project) (int, error) {
	commits, err := recentCommits(project)
	coupled := changedTogether(plan, commits, project.Tree().Fold)
	index, width := plan.Graph().Index, 1
	for _, wave := range plan.Schedule().Waves {
		chosen, migrations := map[int]bool{}, map[string]bool{}
		for _, id := range wave {
			at := index[id]
			numbers := migrationNumbers(plan.Tickets[at].Scope)
			if slices.ContainsFunc(coupled[at], func(other int) bool { return chosen[other] }) ||
				slices.ContainsFunc(numbers, func(number string) bool { return migrations[number] }) {
				continue
			}
			chosen[at] = true
			for _, number := range numbers {
				migrations[number] = true
			}
		}
		width = max(width, len(chosen))
	}
	return width, err
}

// recentCommits returns the files of each commit.
func recentCommits(project planfile.Project) ([][]string, error) {
	log, err := project.Repo.Output("log", "-z", "--name-only", "--no-renames", "--no-merges", "--no-show-signature",
		"--format=%x01", "--max-count="+historyDepth, "--ignore-missing", "HEAD", "--")
	var commits [][]string
	for commit := range strings.SplitSeq(log, "\x01\x00") {
		files := strings.FieldsFunc(strings.TrimPrefix(commit, "\n"), func(r rune) bool { return r == 0 })
		if len(files) <= bulkCommit {
			commits = append(commits, files)
		}
	}
	return commits, err
}

// changedTogether returns, for each ticket, those that it is coupled with.
func changedTogether(plan *plancore.Plan, commits [][]string, fold bool) map[int][]int {
	owners := map[string][]int{}
	for _, file := range slices.Concat(commits...) {
		owners[file] = nil
	}
	for at, t := range plan.Tickets {
		for _, text := range t.Scope {
			scope := pattern.Pattern(pattern.Normalize(text))
			for file := range owners {
				if scope.Match(file, fold) {
					owners[file] = append(owners[file], at)
				}
			}
		}
	}
	alone, together := map[int]int{}, map[[2]int]int{}
	for _, files := range commits {
		var touched []int
		for _, file := range files {
			touched = append(touched, owners[file]...)
		}
		slices.Sort(touched)
		touched = slices.Compact(touched)
		for i := 0; i < len(touched) && len(touched) <= bulkCommit; i++ {
			alone[touched[i]]++
			for _, earlier := range touched[:i] {
				together[[2]int{earlier, touched[i]}]++
			}
		}
	}
	coupled := map[int][]int{}
	for pair, n := range together {
		if n >= coupledCommits && 2*n >= min(alone[pair[0]], alone[pair[1]]) {
			coupled[pair[1]] = append(coupled[pair[1]], pair[0]) // Waves are in the plan's order.
		}
	}
	return coupled
}

// migrationNumbers returns the folder and number of each migration in a scope.
func migrationNumbers(scope []string) []string {
	var numbers []string
	for _, file := range scope {
		dir, name := path.Split(file)
		name = strings.TrimLeft(name, "Vv") // as Flyway writes it
		digits := name[:len(name)-len(strings.TrimLeft(name, "0123456789"))]
		if digits != "" && strings.Contains(strings.ToLower(dir), "migrat") {
			numbers = append(numbers, dir+digits)
		}
	}
	return numbers
}
