package planfile

import (
	"errors"

	"github.com/gatehouse/gatehouse/plancore"
)

// A Verdict says whether a file is a valid plan or sweep.
type Verdict struct {
	OK     bool              `json:"ok"`
	Kind   Kind              `json:"kind"`
	Errors plancore.Problems `json:"errors"`
}

func (v Verdict) String() string {
	if v.OK {
		return string(v.Kind) + " valid"
	}
	return (&InvalidError{v.Kind, v.Errors}).Error()
}

// Validate judges a file as Load reads it. It fails only if the file or its
// repository's settings cannot be read.
func Validate(path string) (Verdict, error) {
	loaded, err := Load(path)
	if invalid, ok := errors.AsType[*InvalidError](err); ok {
		return Verdict{Kind: invalid.Kind, Errors: invalid.Problems}, nil
	}
	if err != nil {
		return Verdict{}, err
	}
	return Verdict{OK: true, Kind: loaded.Kind, Errors: plancore.Problems{}}, nil
}
