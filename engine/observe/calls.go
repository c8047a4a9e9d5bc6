package observe

import (
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/focus"
	"github.com/plumbgate/plumbgate/engine/resolve"
)

// signs says what a loaded file's words leave possible.
func (f *file) signs() catalog.Signs {
	f.scan.Do(func() {
		if f.readable() {
			f.scanned = f.side.catalog.Scan(f.language.Name, f.code())
		}
	})
	return f.scanned
}

// connects is false for a file that holds no client call.
func (f *file) connects() bool {
	connects, _ := f.study().connects.get(f.side.catalog.ID(), func() (bool, error) {
		f.side.load(f)
		return f.mayConnect(), f.fault
	})
	return connects
}

// mayConnect asks ever dearer questions. Most files have a call named get and
// many an address, but few have both in one declaration, and those are parsed alone.
func (f *file) mayConnect() bool {
	signs := f.signs()
	if signs.Client || !signs.Connects() {
		return signs.Client
	}
	text := focus.Meet(f.language.Name, f.code(), signs.Addresses, signs.Callers)
	if len(text) == 0 {
		return false
	}
	parsed := f.part(text).parsed()
	return parsed == nil || resolve.Footprint(f.side.catalog, parsed) != ""
}

func (f *file) sieve() catalog.Sieve {
	sieve, _ := f.study().sieve.get("", func() (catalog.Sieve, error) {
		f.side.load(f)
		return catalog.NewSieve(f.code()), f.fault
	})
	return sieve
}

// Connecting returns the files that may hold a client call. It parses them on
// all cores, so that the resolver finds them ready.
func (s *side) Connecting(names []string) []string {
	studied := func(f *file) bool { return f.study().connects.known(s.catalog.ID()) }
	return chosen(names, survey(s, names, studied, func(f *file) bool { return f.connects() && s.Summary(f.path) != nil }))
}

// Language is the name of a source file's language.
func (s *side) Language(name string) string { return s.file(name).language.Name }

// Parse summarises some files on all cores.
func (s *side) Parse(names []string) {
	s.Load(names)
	each(len(names), func(i int) { s.file(names[i]).summary() })
}

// Sieves tells which words each of some files may have.
func (s *side) Sieves(names []string) []catalog.Sieve {
	return survey(s, names, func(f *file) bool { return f.study().sieve.known("") }, (*file).sieve)
}

// survey asks each of some files a question. It reads those that have not been
// studied yet, in batches.
func survey[Answer any](s *side, names []string, studied func(*file) bool, ask func(*file) Answer) []Answer {
	answers := make([]Answer, len(names))
	inBatches(len(names), func(from, to int) {
		var unknown []*file
		for _, name := range names[from:to] {
			if f := s.file(name); !studied(f) {
				unknown = append(unknown, f)
			}
		}
		s.load(unknown...)
		for i := from; i < to; i++ {
			answers[i] = ask(s.file(names[i]))
		}
	})
	return answers
}
