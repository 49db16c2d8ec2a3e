package signers

import "testing"

const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"

func TestAdded(t *testing.T) {
	const before = `lead@example.com namespaces="a" ` + key + " laptop\n"
	for after, want := range map[string]int{
		"":     0,
		before: 0,
		"\ufeff# The team\r\n\r\n lead@example.com\tnamespaces=\"a\"  " + key + " desk\r\n": 0,
		"lead@example.com " + key:           1,
		before + "other@example.com " + key: 1,
		before + "nonsense":                 1,
	} {
		if got := Added([]byte(before), []byte(after)); len(got) != want {
			t.Errorf("%q adds %v", after, got)
		}
	}
}

func TestMaySign(t *testing.T) {
	for text, want := range map[string]bool{
		"a " + key:                                        true,
		"# The team\ra " + key + "\r":                     true,
		`a namespaces="git,ours" ` + key:                  true,
		`a valid-after="20200101",namespaces="o*" ` + key: true,
		`a namespaces="git" ` + key:                       false,
		`a namespaces="*,!ours" ` + key:                   false,
		"Ann Lee " + key:                                  false,
		key:                                               false,
	} {
		if list := Parse([]byte(text)); len(list) != 1 || list[0].MaySign("ours") != want {
			t.Errorf("%q gives %+v", text, list)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("a cert-authority " + key + " note\n" + key + "\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, s := range Parse(data) {
			if key, at := FindKey([]string{s.Key.Type, s.Key.Text}); s.Key != (Key{}) && (at != 0 || key != s.Key) {
				t.Errorf("%q has no key", s.Grant)
			}
		}
		if added := Added(data, data); len(added) > 0 {
			t.Errorf("a list adds %v to itself", added)
		}
	})
}
