package runners

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// JUnit is the name of the runner in a report that was read from JUnit XML.
const JUnit = "JUnit XML"

type junitSuite struct {
	File   string       `xml:"file,attr"`
	Suites []junitSuite `xml:"testsuite"`
	Cases  []struct {
		Name     string        `xml:"name,attr"`
		Class    string        `xml:"classname,attr"`
		File     string        `xml:"file,attr"`
		Failures []junitDetail `xml:"failure"`
		Errors   []junitDetail `xml:"error"`
		Skipped  []junitDetail `xml:"skipped"`
	} `xml:"testcase"`
}

type junitDetail struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junitFiles returns the tree's files that match the setting, or that are XML in the folder that it names.
func (p *Probe) junitFiles() (files []string) {
	if p.JUnit == "" {
		return nil
	}
	reports := pattern.Pattern(p.JUnit)
	_ = fs.WalkDir(os.DirFS(p.tree.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && !reports.Reaches(name, false):
			return fs.SkipDir
		case entry.Type().IsRegular() && (name == p.JUnit || path.Ext(name) == ".xml" && reports.Match(name, false)):
			files = append(files, name)
		}
		return nil // A folder that cannot be read holds no report.
	})
	return files
}

// junit reads the XML reports, unless a known runner has told of the same tests.
func (r *reader) junit() error {
	if r.JUnit == "" || len(r.report.Runners) > 0 {
		return nil
	}
	r.report.Runners = append(r.report.Runners, JUnit)
	byStem := map[string][]string{}
	for _, file := range r.tree.Files {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		byStem[stem] = append(byStem[stem], file)
	}
	for _, file := range r.junitFiles() {
		content, err := os.ReadFile(filepath.Join(r.tree.Dir, file))
		if err != nil {
			return err
		}
		var suite junitSuite
		decoder := xml.NewDecoder(bytes.NewReader(textfile.Decode(content)))
		decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
		if err := decoder.Decode(&suite); err != nil {
			return fmt.Errorf("%s is not JUnit XML: %w", file, err)
		}
		r.addSuite(suite, byStem)
	}
	return nil
}

func (r *reader) addSuite(suite junitSuite, byStem map[string][]string) {
	for _, inner := range suite.Suites {
		inner.File = cmp.Or(inner.File, suite.File)
		r.addSuite(inner, byStem)
	}
	for _, c := range suite.Cases {
		t := Test{Name: strings.TrimSpace(c.Class + " " + c.Name), Outcome: Passed}
		t.File = cmp.Or(fileOfClass(cmp.Or(c.File, suite.File), byStem), fileOfClass(c.Class, byStem))
		t.Declared, _, t.IsCase = strings.Cut(strings.TrimSuffix(c.Name, "()"), "[")
		if failures := slices.Concat(c.Failures, c.Errors); len(failures) > 0 {
			t.Outcome, t.Output = Failed, cmp.Or(strings.TrimSpace(failures[0].Text), failures[0].Message)
		} else if len(c.Skipped) > 0 {
			t.Outcome = Skipped
		}
		r.add(t)
	}
}

// fileOfClass returns the file whose path shares the longest end with a path or a dotted name, or "".
func fileOfClass(class string, byStem map[string][]string) (best string) {
	split := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`./\$:`, r) })
	}
	names, longest := split(class), 0
	for end := range names {
		for _, stem := range []string{names[end], names[max(0, end-1)] + "." + names[end]} {
			for _, file := range byStem[stem] {
				if shared := sharedEnd(split(strings.TrimSuffix(file, path.Ext(file))), names[:end+1]); shared > longest {
					best, longest = file, shared
				}
			}
		}
	}
	return best
}
