package lang_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/engine/lang"
)

func TestOfContent(t *testing.T) {
	for _, c := range []struct {
		path, head string
		want       lang.Language
	}{
		{"src/App.TSX", "", lang.Language{Name: "TypeScript"}},
		{"views/show.html.erb", "", lang.Language{Name: "ERB"}},
		{"main.tf", "", lang.Language{Name: "Terraform", Support: lang.Script}},
		{"lib/app.ex", "", lang.Language{Name: "Elixir", Support: lang.Unreadable}},
		{"bin/job", "#!/usr/bin/env -S python3.12 -u\r\n", lang.Language{Name: "Python"}},
		{"bin/job", "#! /bin/bash -e\n", lang.Language{Name: "Shell", Support: lang.Script}},
		{"bin/job", "#!/usr/bin/perl\n", lang.Language{Name: "Perl", Support: lang.Unreadable}},
		{"bin/job", "python\n", lang.Language{}},
		{"site.css", "", lang.Language{}},
		{"go", "", lang.Language{}},
	} {
		if got, ok := lang.OfContent(c.path, []byte(c.head)); got != c.want || ok != (c.want.Name != "") {
			t.Errorf("%s with %q is %+v, want %+v", c.path, c.head, got, c.want)
		}
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for name, c := range map[string]struct{ source, cause string }{
		"a.ex": {"", "written in Elixir"},
		"a.py": {strings.Repeat(" ", lang.MaxSize+1), "larger than 16 MB"},
		"a.cs": {strings.Repeat("(", 5000), "nested too deeply"},
	} {
		if _, err := (lang.InProcess{}).Summarize(t.Context(), name, []byte(c.source)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: %v, want %q", name, err, c.cause)
		}
	}
}

func TestDisguisedSourceIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ source, cause string }{
		"lfs.go":   {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
		"wide.cs":  {"c\x00l\x00a\x00s\x00s\x00 \x00A\x00", "not UTF-8"},
		"seven.py": {"#!/usr/bin/python\n# coding: utf-7\n# +AAo-print(1)\n", "encoding"},
		"A.java":   {`log.info("a", u.get\u0053sn());`, "Unicode escape"},
		"B.java":   {`log.info("a.\u0053", '\u0041'); // a.\u0053`, ""},
		"eight.py": {"# coding: utf-8\n", ""},
	} {
		if _, err := (lang.InProcess{}).Summarize(t.Context(), name, []byte(c.source)); (err == nil) != (c.cause == "") || err != nil && !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: %v, want %q", name, err, c.cause)
		}
	}
}

func TestPoolAgreesWithInProcess(t *testing.T) {
	pool := lang.NewPool()
	defer pool.Close()
	var all sync.WaitGroup
	for _, s := range samples(t) {
		want := read(t, s.name, s.source)
		all.Go(func() {
			if file, err := pool.Summarize(t.Context(), s.name, []byte(s.source)); err != nil {
				t.Error(err)
			} else if diff := cmp.Diff(want, &file.Code); diff != "" {
				t.Errorf("%s (-in process +pool):\n%s", s.name, diff)
			}
		})
	}
	all.Wait()
}

func BenchmarkSummarize(b *testing.B) {
	for _, s := range samples(b) {
		b.Run(s.name, func(b *testing.B) {
			b.SetBytes(int64(len(s.source)))
			for b.Loop() {
				read(b, s.name, s.source)
			}
		})
	}
}
