package data

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

//go:embed sinks.txt
var sinksText string

// A row is one fact about some libraries. In sinks.txt it is a kind, a verb, the
// libraries, the methods and options. Every name in it is folded, so one row serves
// put_item, PutItem, PutItemAsync and PutItemCommand.
//
// An argument is named by its position after any Go context, or by its keyword. A
// keyword also finds a field of a request and a setter of a builder, and may go on
// with dots into what it finds: "keys" are a map's, and a|b is either key.
// "0of2" is the first of exactly two, "all" every argument, "texts" every one that is plainly a text, "maps" the keys
// of every one that is a map, and "marked" those after the word STREAMS.
type row struct {
	kind kind
	verb verb
	// libraries are words, of which a callee's bound name must have one; a+b needs
	// both. A word written import:a is looked for in the file's imports instead, since
	// a name that a wildcard brings in does not show its library. With no libraries,
	// the method's name is proof enough. Hints, written ?a, only suggest the library,
	// in the name of a receiver that nothing binds.
	libraries, hints []string
	methods          []string

	// at is where the name is. Failing a keyword there, it is in a call that made the
	// receiver, and failing that at a position. Of gives those calls, and where each has
	// the name: the option ofat says, unless the call is written as name:place.
	at []string
	of map[string][]string
	// queue is the name instead if the one at at is empty.
	queue []string
	// body is what is sent, and keeps what is stored.
	body, keeps []string
	// columns are created, and attributes are those of a model that is defined.
	columns, attributes []string
	// languages confine the row, and args is the fewest arguments that it needs.
	languages []string
	args      int
	// when are words, one of which must be in the first argument's text or name.
	when []string

	keyed     bool // the keywords, or the grammar of SQL, are proof enough where nothing binds the receiver
	member    bool // the name may be the member that the method is called on
	prisma    bool // that member is a model of schema.prisma
	plural    bool // that member, or the name at a handle's last place, is a model's, and its table has the plural
	loose     bool // it is a guess on any receiver, for a name of several words
	chains    bool // the receiver may be what an earlier read or write returned
	listed    bool // the name counts only if an asset has it
	generated bool // the argument is an identifier that a tool generates from the table's name
	url       bool // the name counts only as a URL such as s3://bucket/key, and not as a local path
	also      bool // the rows after it apply as well
}

// A kind says what a row's call acts on. The rest are kinds of asset.
type kind string

const (
	nameKind    kind = "name"    // its result stands for one of its arguments
	cacheKind   kind = "cache"   // a store with no names to govern
	sqlKind     kind = "sql"     // the tables in a text
	modelKind   kind = "model"   // the table of its receiver
	sessionKind kind = "session" // the table of an argument
	bindKind    kind = "bind"    // it gives values to the statement that its receiver was made from
)

func (k kind) asset() fact.AssetKind {
	if k == "either" {
		return fact.TopicOrQueue
	}
	return fact.AssetKind(k)
}

// A verb says what a row's call does.
type verb string

const (
	neither verb = "-"
	reads   verb = "read"
	writes  verb = "write"
	refines verb = "refine" // reads, unless a write ends the chain
	fetches verb = "fetch"  // reads one object
)

func (v verb) direction() fact.Direction {
	if v == writes {
		return fact.Write
	}
	return fact.Read
}

// A table finds rows by method. Its rows are in the order of the file.
type table struct {
	rows []*row
	// byMethod remembers each method's rows.
	byMethod sync.Map
}

var sinkTable = sync.OnceValue(func() *table {
	t := &table{}
	for line := range strings.Lines(sinksText) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
			t.rows = append(t.rows, parseRow(fields))
		}
	}
	return t
})

// parseRow panics on a bad row, which is part of the program: any test reads them all.
func parseRow(fields []string) *row {
	r := &row{kind: kind(fields[0]), verb: verb(fields[1]), methods: strings.Split(fields[3], ",")}
	for word := range strings.SplitSeq(fields[2], ",") {
		if hint, isHint := strings.CutPrefix(word, "?"); isHint {
			r.hints = append(r.hints, hint)
		} else if word != "-" {
			r.libraries = append(r.libraries, word)
		}
	}
	var handles, places []string
	lists := map[string]*[]string{
		"at": &r.at, "of": &handles, "ofat": &places, "queue": &r.queue, "body": &r.body, "keeps": &r.keeps,
		"columns": &r.columns, "attributes": &r.attributes, "in": &r.languages, "when": &r.when,
	}
	flags := map[string]*bool{
		"keyed": &r.keyed, "member": &r.member, "prisma": &r.prisma, "plural": &r.plural, "listed": &r.listed,
		"chains": &r.chains, "generated": &r.generated, "also": &r.also, "url": &r.url, "loose": &r.loose,
	}
	for _, option := range fields[4:] {
		switch name, value, _ := strings.Cut(option, "="); {
		case lists[name] != nil:
			*lists[name] = strings.Split(value, ",")
		case flags[name] != nil:
			*flags[name] = true
		case name == "args":
			r.args, _ = strconv.Atoi(value)
		default:
			panic("data: the row " + strings.Join(fields, " ") + " has the unknown option " + name)
		}
	}
	for _, handle := range handles {
		if r.of == nil {
			r.of = map[string][]string{}
		}
		if name, place, hasOwn := strings.Cut(handle, ":"); hasOwn {
			r.of[name] = strings.Split(place, "|")
		} else {
			r.of[name] = places
		}
	}
	return r
}

// rowsOf returns the rows that have a method, as it is written.
func rowsOf(written string) []*row {
	t := sinkTable()
	if known, ok := t.byMethod.Load(written); ok {
		return known.([]*row)
	}
	spellings := []string{spell.Fold(written)}
	for _, ending := range []string{"async", "withcontext", "context", "command"} {
		if plain, ok := strings.CutSuffix(spellings[0], ending); ok {
			spellings = append(spellings, plain)
		}
	}
	var found []*row
	for _, r := range t.rows {
		if slices.ContainsFunc(spellings, r.has) {
			found = append(found, r)
		}
	}
	t.byMethod.Store(written, found)
	return found
}

func (r *row) has(method string) bool {
	return slices.ContainsFunc(r.methods, func(pattern string) bool { return fact.MatchName(pattern, method) })
}

// verbOf returns what a method of a model does, or neither.
func verbOf(method string) verb {
	for _, r := range rowsOf(method) {
		if r.kind == modelKind {
			return r.verb
		}
	}
	return neither
}
