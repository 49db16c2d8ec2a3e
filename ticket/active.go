package ticket

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

const chooseTicket = "choose one with `agb ticket use ID`, or none with `agb ticket use --none`"

// ActiveID returns the id that ADLC_TICKET or the project's pointer names, or ""
// if there is neither. It is an error for the two to disagree.
func ActiveID(root string) (string, error) {
	named := strings.TrimSpace(os.Getenv(EnvTicket))
	pointed, err := PointedID(root)
	if named != "" && pointed != "" && named != pointed {
		return "", fmt.Errorf("%s names ticket %q but %s names %q; unset the variable, or %s",
			EnvTicket, named, PointerFile, pointed, chooseTicket)
	}
	return cmp.Or(named, pointed), err
}

// PointedID returns the id in the project's pointer, or "" if there is no pointer.
func PointedID(root string) (string, error) {
	data, err := textfile.ReadBytes(filepath.Join(root, PointerFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	value, err := textfile.ParseJSON(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w; %s", PointerFile, err, chooseTicket)
	}
	f := textfile.FieldsOf(value)
	id := strings.TrimSpace(cmp.Or(value.Str, f.Get("id").Str, f.Get("ticket").Str, f.Get("ticketId").Str))
	if id == "" {
		return "", fmt.Errorf("%s names no ticket; %s", PointerFile, chooseTicket)
	}
	return id, nil
}

// Active returns the project's active ticket as it now stands, or nil if there
// is none or it is completed. One that the store does not have is an error.
func (s *Store) Active(root string) (*Ticket, error) {
	id, err := ActiveID(root)
	if id == "" || err != nil {
		return nil, err
	}
	t, known := s.Find(id)
	if !known {
		return nil, UnknownActive(id)
	}
	if t.Completed {
		return nil, nil
	}
	return &t, nil
}

// UnknownActive returns the error for an active ticket that cannot be found.
func UnknownActive(id string) error {
	return fmt.Errorf("the active ticket %q is not in the store; %s", id, chooseTicket)
}

// Pointer returns the file that makes t the active ticket of the project at root.
func Pointer(root string, t Ticket) File {
	raw := `{"id":` + canonjson.Quote(t.ID) + `,"ticketHash":"` + t.Hash() + `"}`
	return File{filepath.Join(root, PointerFile), []byte(canonjson.Pretty(raw, canonjson.ByBytes))}
}
