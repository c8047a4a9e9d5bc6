// Package catalog is what the engine knows about libraries: which calls open
// connections, read settings and build text. The knowledge is data, in one
// table for each family of languages under tables/.
package catalog

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Catalog is the built-in tables together with a repository's own rows. It
// is safe for concurrent use.
type Catalog struct {
	id       func() string
	own      []fact.ClientCall
	hosts    map[string]bool
	allHosts func() string
	// stems holds how the hosts start.
	stems [tails]bool
	// families holds a *family for each name that has been met.
	families *sync.Map
}

// A family is what is made from the rows for one family of languages.
type family struct {
	table func() *Table
	gate  func() *gate
}

// builtIn holds the families of every catalog that has no rows of its own.
var builtIn sync.Map

// New returns the catalog with a repository's own client calls added, and the
// hosts of its nodes. A table is read when its language is first met.
func New(own []fact.ClientCall, nodes ...fact.Node) *Catalog {
	c := &Catalog{own: own, hosts: map[string]bool{}, families: &builtIn}
	if len(own) > 0 {
		c.families = &sync.Map{}
	}
	for _, node := range nodes {
		for _, host := range node.Hosts {
			c.hosts[host] = true
			c.addStems(host)
		}
	}
	c.allHosts = sync.OnceValue(func() string { return strings.Join(slices.Sorted(maps.Keys(c.hosts)), " ") })
	c.id = sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %s", own, c.allHosts()))) })
	return c
}

// ID is the same for catalogs that give the same answers.
func (c *Catalog) ID() string { return c.id() }

// Table returns the rows for a language, named as in a summary.
func (c *Catalog) Table(language string) *Table { return c.family(language).table() }

// Prepare does what the first scan in a language would have to.
func (c *Catalog) Prepare(language string) { c.gate(language) }

func (c *Catalog) gate(language string) *gate { return c.family(language).gate() }

func (c *Catalog) family(language string) *family {
	name, own := familyOf(language), c.own
	found, known := c.families.Load(name)
	if !known {
		found, _ = c.families.LoadOrStore(name, &family{
			sync.OnceValue(func() *Table { return newTable(name, own) }),
			sync.OnceValue(func() *gate { return newGate(name, own) }),
		})
	}
	return found.(*family)
}

// Related reports whether files in two languages can use each other's names.
func Related(language, other string) bool { return familyOf(language) == familyOf(other) }

func familyOf(language string) string {
	switch language {
	case "Go", "Python", "Rust", "PHP":
		return strings.ToLower(language)
	case "Java", "Kotlin", "Scala", "Groovy", "JSP":
		return "jvm"
	case "JavaScript", "TypeScript", "Vue", "Svelte", "Astro", "EJS", "HTML":
		return "javascript"
	case "Ruby", "ERB":
		return "ruby"
	case "C#", "Razor":
		return "csharp"
	case "C", "C++", "Objective-C":
		return "c"
	case "Shell", "PowerShell", "Batch", "SQL", "Terraform":
		return scripts
	}
	return "other"
}

const scripts = "script"
