package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/plancore"
)

const (
	maxRounds = 5
	dryRounds = 2 // this many rounds in a row with nothing new and no error end a review
)

// A lens is what one reviewer looks for.
type lens struct{ name, charge string }

var lenses = []lens{
	{"correctness", "wrong results, missed cases, races, leaked resources, mishandled errors"},
	{"security", "injection, missing checks of access, leaked secrets, unsafe handling of input"},
	{"tests", "changed behaviour that no test covers, and tests that were weakened or cannot fail"},
	{"contracts", "interfaces, stored formats and documented behaviour that their users can no longer rely on"},
}

// Options say what to review.
type Options struct {
	Dir      string // in the repository
	Ref      string // as for git diff: a commit, or a range; empty means HEAD
	Agent    agent.Options
	Progress func(line string) // required
}

// A Report is the result of a review.
type Report struct {
	Findings  []Finding `json:"findings"` // worst first
	Rounds    int       `json:"rounds"`   // zero for an empty diff
	Requests  int       `json:"requests"`
	Errors    []string  `json:"errors"`
	Converged bool      `json:"converged"` // the last rounds brought nothing new
}

// Passed reports whether the review came to its end without a serious finding.
func (r *Report) Passed() bool {
	return r.Converged && !slices.ContainsFunc(r.Findings, Finding.Serious)
}

// Run has one reviewer per lens read a diff, in rounds, until rounds bring
// nothing new. They work in a copy, so the repository is left as it was.
func Run(ctx context.Context, options Options) (*Report, error) {
	repo, err := git.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	ref := cmp.Or(options.Ref, "HEAD")
	parts, err := diffParts(repo, ref)
	if err != nil {
		return nil, err
	}
	if untracked, _ := repo.ListFiles("--others", "--exclude-standard"); len(untracked) > 0 && !isRange(ref) {
		options.Progress(fmt.Sprintf("untracked files are left out (%d); git add -N includes them", len(untracked)))
	}
	report := &Report{Findings: []Finding{}, Errors: []string{}, Converged: len(parts) == 0}
	if report.Converged {
		return report, nil
	}
	config, err := settings.Load(repo.Root)
	if err != nil {
		return nil, err
	}
	fleet, err := agent.New(options.Agent, config.Models, nil)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "agb-review-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := copyTree(repo, ref, dir); err != nil {
		return nil, fmt.Errorf("copying the tree for the reviewers: %w", err)
	}
	p := panel{fleet: fleet, dir: dir, parts: parts, report: report, progress: options.Progress}
	if err := p.runRounds(ctx); err != nil {
		return nil, err
	}
	return report, nil
}

// A panel holds the reviewers and findings of one review.
type panel struct {
	fleet    *agent.Fleet
	dir      string
	parts    []string
	report   *Report
	progress func(string)
}

func (p *panel) runRounds(ctx context.Context) error {
	r := p.report
	for dry := 0; !r.Converged && r.Rounds < maxRounds; r.Converged = dry == dryRounds {
		r.Rounds++
		news, failures := p.round(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if len(r.Errors) == r.Requests {
			return fmt.Errorf("no reviewer answered: %s", r.Errors[0])
		}
		p.progress(fmt.Sprintf("round %d: %d new, %d failed", r.Rounds, news, failures))
		if dry++; news+failures > 0 {
			dry = 0
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(a.rank()-b.rank(), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	return nil
}

// round runs the lenses in parallel over each part of the diff.
func (p *panel) round(ctx context.Context) (news, failures int) {
	for _, part := range p.parts {
		verdicts, errs := make([]Verdict, len(lenses)), make([]error, len(lenses))
		var reviewers sync.WaitGroup
		for i, l := range lenses {
			// Tiers alternate, so that two models look through each lens.
			tier := []string{plancore.Frontier, plancore.Mid}[(i+p.report.Rounds)%2]
			req := agent.Request{
				Role: agent.Reviewer, Dir: p.dir, Tier: tier, Prompt: p.prompt(l, part), Env: []string{"AGB_LENS=" + l.name},
			}
			reviewers.Go(func() { verdicts[i], _, errs[i] = askVerdict(ctx, p.fleet, req) })
		}
		reviewers.Wait()
		for i, l := range lenses {
			p.report.Requests++
			if errs[i] != nil {
				failures++
				p.report.Errors = append(p.report.Errors, fmt.Sprintf("round %d, %s: %v", p.report.Rounds, l.name, errs[i]))
			}
			for _, finding := range verdicts[i].Findings {
				finding.Lens = l.name
				if p.report.add(finding) {
					news++
				}
			}
		}
	}
	return news, failures
}

func (p *panel) prompt(l lens, diff string) string {
	var known strings.Builder
	for _, finding := range p.report.Findings {
		fmt.Fprintf(&known, "- %s\n", finding)
	}
	return fmt.Sprintf(`You review a change through one lens, %s: %s.
The working folder holds the changed tree.

%s

# Reported already; do not repeat these
%s
# Diff
%s`, l.name, l.charge, answerFormat, cmp.Or(known.String(), "Nothing.\n"), diff)
}

// add reports whether a finding is new. Of two alike, the worse is kept.
func (r *Report) add(finding Finding) bool {
	i := slices.IndexFunc(r.Findings, func(known Finding) bool {
		return known.File == finding.File && known.claimKey() == finding.claimKey()
	})
	if i < 0 {
		r.Findings = append(r.Findings, finding)
	} else if finding.rank() < r.Findings[i].rank() {
		r.Findings[i] = finding
	}
	return i < 0
}

// claimKey is the start of the claim, whatever its case, spacing and full stop.
func (f Finding) claimKey() string {
	return fmt.Sprintf("%.80s", strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(f.Claim)), " "), "."))
}
