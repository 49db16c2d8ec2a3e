package hooks

import (
	"slices"
	"strings"
	"testing"
)

func TestParsePush(t *testing.T) {
	for _, size := range []int{40, 64} {
		a, b, zero := strings.Repeat("a", size), strings.Repeat("b", size), strings.Repeat("0", size)
		got, err := ParsePush("HEAD@{1 day ago} " + a + " refs/heads/x " + b + "\r\n\n" +
			"refs/tags/v1 " + a + " refs/tags/v1 " + zero + "\n" +
			"(delete) " + zero + " refs/heads/y " + b)
		want := []PushedRef{{a, "refs/heads/x", b}, {a, "refs/tags/v1", ""}, {"", "refs/heads/y", b}}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
	if _, err := ParsePush("a --all b c\n"); err == nil {
		t.Error("accepted a line without object ids")
	}
}

func FuzzParsePush(f *testing.F) {
	f.Add("a " + strings.Repeat("1", 40) + " b " + strings.Repeat("0", 40) + "\n")
	f.Fuzz(func(t *testing.T, input string) {
		refs, _ := ParsePush(input)
		for _, ref := range refs {
			if strings.Trim(ref.Local+ref.Remote, "0123456789abcdef") != "" {
				t.Errorf("%+v would hand git more than object ids", ref)
			}
		}
	})
}
