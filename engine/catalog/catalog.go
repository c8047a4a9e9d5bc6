// Package catalog is what the engine knows about libraries: which calls open
// connections, read settings and build text. The knowledge is data, in one
// table for each family of languages under tables/.
package catalog

import (
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Catalog is the built-in tables together with a repository's own rows. It
// is safe for concurrent use.
type Catalog struct {
	own []fact.ClientCall
	// tables holds a func() *Table for each family that has been met.
	tables *sync.Map
}

// builtIn holds the tables of every catalog that has no rows of its own.
var builtIn sync.Map

// New returns the catalog with a repository's own client calls added. A table is
// read when its language is first met.
func New(own []fact.ClientCall) *Catalog {
	if len(own) == 0 {
		return &Catalog{tables: &builtIn}
	}
	return &Catalog{own: own, tables: &sync.Map{}}
}

// Table returns the rows for a family.
func (c *Catalog) Table(family Family) *Table {
	table, known := c.tables.Load(family)
	if !known {
		own := c.own
		table, _ = c.tables.LoadOrStore(family, sync.OnceValue(func() *Table { return newTable(family, own) }))
	}
	return table.(func() *Table)()
}

// A Family is the languages whose files can use each other's names.
type Family string

// The families. Each has a table of its name.
const (
	Go         Family = "go"
	Python     Family = "python"
	JavaScript Family = "javascript"
	JVM        Family = "jvm"
	CSharp     Family = "csharp"
	PHP        Family = "php"
	Ruby       Family = "ruby"
	Rust       Family = "rust"
	C          Family = "c"
	Script     Family = "script"
	Other      Family = "other"
)

// FamilyOf returns the family of a language, named as in a summary.
func FamilyOf(language string) Family {
	switch language {
	case "Go", "Python", "Rust", "PHP":
		return Family(strings.ToLower(language))
	case "Java", "Kotlin", "Scala", "Groovy", "JSP":
		return JVM
	case "JavaScript", "TypeScript", "Vue", "Svelte", "Astro", "EJS", "HTML":
		return JavaScript
	case "Ruby", "ERB":
		return Ruby
	case "C#", "Razor":
		return CSharp
	case "C", "C++", "Objective-C":
		return C
	case "Shell", "PowerShell", "Batch", "SQL", "Terraform":
		return Script
	}
	return Other
}
