package imports

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func isNamespaced(language string, imported summary.Import) bool {
	return spell.Among(" Java Kotlin Scala Groovy C# Razor PHP ", language) && !strings.HasPrefix(imported.Module, "./")
}

// namespaced resolves in the languages whose files declare their own package:
// those of the JVM, C# and PHP. Names of files and folders only suggest where to
// look, and the declaration decides.
func (r *Resolver) namespaced(file string, code *summary.Code, imported summary.Import, inOtherNodes bool) string {
	name, own := segments(imported.Module+"."+imported.Name), segments(code.Package)
	if !r.mayBeOurs(name, own) || slices.Equal(segments(imported.Module), own) {
		return ""
	}
	q := query{name: name, family: family(file), whole: imported.As != lang.Qualified}
	if imported.Name == "*" {
		q.name = name[:len(name)-1]
	}
	if found := r.byConvention(file, own, q); found != "" {
		return found
	}
	node := r.Component(file)
	for found := range r.declaring(r.index(q.family, node, func() []string { return r.Sources(node) }), q) {
		return found
	}
	if !inOtherNodes {
		return ""
	}
	return memo(r, "anywhere", fmt.Sprint(q), func() string { return r.declaredOnce(q) })
}

// byConvention finds a type of the importer's own node where its package says
// that it lies, which spares a listing.
func (r *Resolver) byConvention(file string, own []string, q query) string {
	root, conventional := strings.CutSuffix(path.Dir(file), path.Join(own...))
	if !conventional || len(own) == 0 {
		return ""
	}
	found := r.file(path.Join(root, path.Join(q.name...)), path.Ext(file))
	if found == "" || r.Component(found) != r.Component(file) || !r.IsJudged(found) || !r.isIn(found, q.name[:len(q.name)-1]) {
		return ""
	}
	return found
}

// declaredOnce is the file that answers a query, if only one node has such a file.
func (r *Resolver) declaredOnce(q query) (found string) {
	for file := range r.declaring(r.index(q.family, "\x00", r.Paths), q) {
		switch owner := r.Component(file); {
		case owner == "":
		case found == "":
			found = file
		case owner != r.Component(found):
			return "" // a copy that several nodes keep, such as generated code
		}
	}
	return found
}

func segments(name string) []string {
	return strings.FieldsFunc(name, func(c rune) bool { return c == '.' || c == '\\' })
}

// mayBeOurs spares a search for a library: the repository's packages begin as
// the importer's own does, or are named after a node.
func (r *Resolver) mayBeOurs(name, own []string) bool {
	if len(name) < 2 || isPlatform(name[0]) || name[0] == "App" {
		return false
	}
	shared := 1
	if len(name[0]) <= len("com") && name[0] == strings.ToLower(name[0]) {
		shared = 2
	}
	if len(own) >= shared && slices.Equal(name[:shared], own[:shared]) {
		return true
	}
	words := memo(r, "words", "", r.wordsOfNodes)
	return slices.ContainsFunc(name, func(segment string) bool { return words[spell.Fold(segment)] })
}

func isPlatform(top string) bool {
	return spell.Among(" java javax jakarta kotlin kotlinx scala android androidx System Microsoft Illuminate Symfony Psr ", top)
}

func (r *Resolver) wordsOfNodes() map[string]bool {
	words := map[string]bool{}
	for _, node := range r.Components() {
		for _, name := range append(slices.Clone(r.Roots(node)), node) {
			first, _, _ := strings.Cut(strings.NewReplacer("-", ".", "_", ".").Replace(path.Base(name)), ".")
			words[spell.Fold(first)], words[spell.Fold(path.Base(name))] = true, true
		}
	}
	return words
}

// family groups the languages that can import each other.
func family(file string) string {
	switch language, _ := lang.Of(file); language.Name {
	case "Java", "Kotlin", "Scala", "Groovy":
		return "JVM"
	case "Razor":
		return "C#"
	default:
		return language.Name
	}
}

// A query is a dotted name to look for.
type query struct {
	name   []string
	family string
	// whole is true where a package may be meant, and not only a type in one.
	whole bool
}
