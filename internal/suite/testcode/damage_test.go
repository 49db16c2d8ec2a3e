package testcode

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var rounds = flag.Int("rounds", 300, "how often TestDamagedSamples damages each sample")

// Fuzzing bytes seldom keeps brackets paired, so this test moves whole words and signs about.
func TestDamagedSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, uint64(*rounds)))
	piece := regexp.MustCompile(`\w+|\([^()]*\)|\s+|.`)
	for _, s := range samples(t) {
		pieces := piece.FindAllString(s.source, -1)
		for range *rounds {
			damaged := slices.Clone(pieces)
			for range 1 + random.IntN(3) {
				at, other := random.IntN(len(damaged)), pieces[random.IntN(len(pieces))]
				damaged[at] = []string{"", other, other + damaged[at], damaged[at] + " " + other}[random.IntN(4)]
			}
			after := strings.Join(damaged, "")
			if random.IntN(10) == 0 {
				after = after[:random.IntN(len(after))]
			}
			func() {
				defer func() {
					if cause := recover(); cause != nil {
						t.Logf("%s:\n%s", s.path, after)
						panic(cause)
					}
				}()
				checkSanity(t, shape{s.path, s.source, after})
			}()
		}
	}
}
