package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var languages = []string{"Go", "Java", "Python", "TypeScript", "Ruby", "Rust", "PHP", "C#", "C++", "Shell", "Dart"}

func TestEveryRowHasAKnownRole(t *testing.T) {
	roles := []Role{
		Connect, Stub, Spawn, Instance, Extend, Insert, Update, Keys, Values, Pairs, Discovery, Variable, Property, Flag, Option, Environ, Settings, Template, Preset, Bind, Default, Alias,
		Provide, Inject, Callback, Load, Holder, Import, Runner, Wrap, Here, Pass, Format, Concat, Append, Replace, Join, URL, Fallback, Lookup, List, Record,
	}
	for _, language := range languages {
		table := New(nil).Table(FamilyOf(language))
		patterns := slices.Clone(table.wild)
		for _, named := range table.byName {
			patterns = append(patterns, named...)
		}
		for _, p := range patterns {
			if !slices.Contains(roles, p.row.Role) || slices.Contains(p.segments, "") || strings.ContainsAny(strings.Join(p.segments, ""), "{},^=:@") {
				t.Errorf("%s has the bad row %s %q", language, p.row.Role, p.segments)
			}
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, name, star string
		matches             bool
	}{
		{"http.Get", "net.http.Get", "", true},
		{"http.Get", "net.http.get", "", false},
		{"RestTemplate.put", "?._restTemplate.put", "", true},
		{"^fetch", "repo.fetch", "", false},
		{"WebClient.**.uri", "WebClient.builder.build.get.uri", "", true},
		{"WebClient.**.uri", "WebClient.uri", "", true},
		{"service.*.New*", "aws.service.s3.NewFromConfig", "s3", true},
		{"New*Client", "NewClien", "", false},
	} {
		star, matches := parsePattern(c.pattern, nil).match(strings.Split(c.name, "."))
		if matches != c.matches || star != c.star {
			t.Errorf("%s on %s gives %q, %v", c.pattern, c.name, star, matches)
		}
	}
}

func TestEverySpawnedClientHasACommandsRow(t *testing.T) {
	for program := range strings.FieldsSeq(spawnedClients) {
		if match, ok := New(nil).Table(Script).First(Called, []string{program}, Connect); !ok || !match.Command {
			t.Errorf("%s has none", program)
		}
	}
}

// An earlier row must not send a vendor's name to another host.
func TestNoVendorIsHidden(t *testing.T) {
	for _, language := range languages {
		table := New(nil).Table(FamilyOf(language))
		for _, named := range table.byName {
			for _, p := range named {
				if p.row.Client != fact.SDK || p.row.Host == "" || strings.Contains(p.row.Host, "$1") {
					continue
				}
				name := slices.DeleteFunc(slices.Clone(p.segments), func(segment string) bool { return segment == "**" })
				for match := range table.Find(p.use, name) {
					if match.Role == Connect && match.When.Names == nil {
						if match.Host != p.row.Host {
							t.Errorf("%s: %s goes to %q, and not to %s", language, name, match.Host, p.row.Host)
						}
						break
					}
				}
			}
		}
	}
}

// A table is read when its language is first met, by a process that starts on every edit.
func BenchmarkTable(b *testing.B) {
	for _, family := range []Family{JavaScript, Python, JVM, Go, Ruby, CSharp, PHP, Rust} {
		b.Run(string(family), func(b *testing.B) {
			for b.Loop() {
				newTable(family, nil)
			}
		})
	}
}
