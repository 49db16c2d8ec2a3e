package planfile

import (
	"errors"

	"github.com/gatehouse/gatehouse/internal/textfile"
	"github.com/gatehouse/gatehouse/plancore"
)

// A Verdict says whether a file is a valid plan or sweep.
type Verdict struct {
	OK     bool              `json:"ok"`
	Kind   plancore.Kind     `json:"kind"`
	Errors plancore.Problems `json:"errors"`
}

func (v Verdict) String() string {
	if v.OK {
		return string(v.Kind) + " valid"
	}
	return (&InvalidError{v.Kind, v.Errors}).Error()
}

// Validate judges a file as a sweep if it looks like one, else as a plan. It
// fails only if the file or its repository's settings cannot be read.
func Validate(path string) (Verdict, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Verdict{}, err
	}
	kind, load := plancore.PlanFile, loadPlan
	if plancore.Recognise(path, text) == plancore.SweepFile {
		kind, load = plancore.SweepFile, loadSweep
	}
	_, err = load(path, text)
	if invalid, ok := errors.AsType[*InvalidError](err); ok {
		return Verdict{Kind: kind, Errors: invalid.Problems}, nil
	}
	return Verdict{OK: err == nil, Kind: kind, Errors: plancore.Problems{}}, err
}
