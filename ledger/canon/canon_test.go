package canon_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/gowebpki/jcs"
	"pgregory.net/rapid"

	"github.com/plumbgate/plumbgate/ledger/canon"
)

type place struct {
	Path string `json:"path"`
	Name string `json:"name"` // hidden by sample's
}

type sample struct {
	place
	Name    string            `json:"name,omitempty"`
	ID      int64             `json:"id,string"`
	Number  int64             `json:"number"`
	Size    uint64            `json:"size,omitempty"`
	Ratio   float64           `json:"ratio"`
	On      bool              `json:"on,omitempty"`
	Names   map[string]string `json:"names"`
	Lists   [][]string        `json:"lists,omitempty"`
	Next    *place            `json:"next,omitempty"`
	When    time.Time         `json:"when,omitzero"`
	Bytes   []byte            `json:"bytes"`
	Untyped any
	Skipped string `json:"-"`
}

func samples(text *rapid.Generator[string], limit int64) *rapid.Generator[sample] {
	return rapid.Custom(func(t *rapid.T) sample {
		return sample{
			place: place{Path: text.Draw(t, "path")}, Name: text.Draw(t, "name"), Untyped: text.Draw(t, "untyped"),
			ID: rapid.Int64().Draw(t, "id"), Number: rapid.Int64Range(-limit, limit).Draw(t, "number"),
			Size: rapid.Uint64Max(uint64(limit)).Draw(t, "size"), Ratio: rapid.Float64Range(-1e30, 1e30).Draw(t, "ratio"),
			On: rapid.Bool().Draw(t, "on"), Names: rapid.MapOf(text, text).Draw(t, "names"),
			Lists: rapid.SliceOfN(rapid.SliceOfN(text, 0, 3), 0, 3).Draw(t, "lists"),
			Next:  rapid.Ptr(rapid.Just(place{Name: text.Draw(t, "inner")}), true).Draw(t, "next"),
			When:  rapid.SampledFrom([]time.Time{{}, time.Date(2027, 1, 2, 3, 4, 5, 6000, time.UTC)}).Draw(t, "when"),
			Bytes: rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"),
		}
	})
}

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(s []string) string { return strings.Join(s, "") })
}

func TestOrdinaryValuesAreWhatTheLibrariesWrite(t *testing.T) {
	text := joined("a", "B", "é", "\uFB33", "😀", "\u2028", "\uFFFD", `"`, `\`, "/", "<", "\b", "\t", "\n", "\v", "\f", "\r", "\x01", "\x1f", "\x7f")
	rapid.Check(t, func(t *rapid.T) {
		value := samples(text, 1<<53-1).Draw(t, "value")
		plain, _ := json.Marshal(value)
		want, _ := jcs.Transform(plain)
		if got, err := canon.Marshal(value, nil); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got  %s, %v\nwant %s", got, err, want)
		}
	})
}

func TestAnyValueIsCanonicalAndComesBackWhole(t *testing.T) {
	text := joined("a", "00", "\x00", "\xff", "\xc3", "\xe2\x90", "\xed\xa0\x80", "\uFFFD", "␛", "␛int:1", `"␛part:`, `"`, `\`)
	rapid.Check(t, func(t *rapid.T) {
		value := samples(text, 1<<63-1).Draw(t, "value")
		data, err := canon.Marshal(value, nil)
		again, _ := jcs.Transform(data)
		if err != nil || !bytes.Equal(data, again) || !utf8.Valid(data) || bytes.Contains(data, []byte(`\u0000`)) {
			t.Fatalf("%s is not canonical and clean: %v", data, err)
		}
		if slices.ContainsFunc(slices.Collect(canon.Refs(data)), func(ref canon.Ref) bool { return ref.Sort != "int" }) {
			t.Fatalf("text became a reference in %s", data)
		}
		var back sample
		if err := canon.Unmarshal(data, &back); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(value, back, cmp.AllowUnexported(sample{}), cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestTheSpellingIsAStoredFormat(t *testing.T) {
	got, err := canon.Marshal([]any{"a\x00\xff␛", 1<<53 - 1, 1 << 53}, nil)
	if want := `["a␛00␛ff␛e2␛90␛9b",9007199254740991,"␛int:9007199254740992"]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add([]byte(`{"path":"a␛00","number":"␛int:9007199254740993","names":{"␛ff":"␛"},"Untyped":[{"␛part:1":1.5}],"next":null,"when":"2027-01-02T03:04:05+01:00"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var read, back sample
		if canon.Unmarshal(data, &read) != nil {
			return
		}
		first, err := canon.Marshal(read, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := canon.Unmarshal(first, &back); err != nil {
			t.Fatalf("%s: %v", first, err)
		}
		second, _ := canon.Marshal(back, nil)
		if canonical, _ := jcs.Transform(first); !bytes.Equal(first, second) || !bytes.Equal(first, canonical) {
			t.Fatalf("wrote %s\nthen  %s\nfor   %s", first, second, canonical)
		}
	})
}
