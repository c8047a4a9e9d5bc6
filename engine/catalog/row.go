package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Role is what a library's function does with its arguments.
type Role string

// The roles of a row.
const (
	Connect   Role = "connect"   // opens a connection; tables write the kind of client instead
	Stub      Role = "stub"      // builds a generated client on a channel
	Spawn     Role = "spawn"     // starts a program, which may be a client
	Discovery Role = "discovery" // finds the instances of a named service

	Variable Role = "variable" // reads an environment variable
	Property Role = "property" // reads a configuration key
	Flag     Role = "flag"     // reads a command-line flag
	Option   Role = "option"   // declares a flag that is read later, as a field
	Environ  Role = "environ"  // is the environment, as a map
	Settings Role = "settings" // is the configuration, as a map
	Template Role = "template" // expands the ${placeholders} in a text
	Preset   Role = "preset"   // gives a key or a constant its value in code
	Bind     Role = "bind"     // fills a type's fields from settings
	Default  Role = "default"  // annotates a field with its default
	Alias    Role = "alias"    // annotates a field with its key in a file
	Holder   Role = "holder"   // is a generic type that stands for its argument
	Instance Role = "instance" // gives an object of the type that it is asked for
	Provide  Role = "provide"  // gives an injection container the value of a key
	Inject   Role = "inject"   // asks the container for a key
	Callback Role = "callback" // is a method that a framework calls
	Load     Role = "load"     // parses a file of settings
	Import   Role = "import"   // loads the module that its argument names
	Runner   Role = "runner"   // runs one of its arguments on those that follow
	Wrap     Role = "wrap"     // returns a function that hands its arguments to the one that it was given
	Here     Role = "here"     // is the host of the page that runs the code

	Pass     Role = "pass"     // returns its argument, as far as a host goes
	Format   Role = "format"   // fills the %s or {} of a text
	Concat   Role = "concat"   // joins its arguments
	Append   Role = "append"   // adds its argument to the text that its receiver is building
	Replace  Role = "replace"  // replaces one text with another in a third
	Join     Role = "join"     // joins its arguments with a separator
	URL      Role = "url"      // builds a URL from a base and a reference, or from parts
	Fallback Role = "fallback" // returns the first argument that is set
	Lookup   Role = "lookup"   // reads one entry of its receiver
	List     Role = "list"     // makes a list of its arguments
	Record   Role = "record"   // makes a record of its keyword arguments
	Extend   Role = "extend"   // makes a list of its first argument's items and its other arguments
	Update   Role = "update"   // puts the entries of its arguments in its receiver
	Insert   Role = "insert"   // puts its last argument in its receiver, under its first if it has two
	Keys     Role = "keys"     // lists the keys of a map
	Values   Role = "values"   // lists its values
	Pairs    Role = "pairs"    // lists each key with its value
)

// A Row is one fact about a library. An argument is named by its position from
// 0, its keyword, "this" for the receiver, "last" or "all". The argument 1.kind is
// the field kind of a record in that place.
type Row struct {
	Role   Role
	Client fact.Client
	// At lists where the address or key may be, best first. The default is "0".
	At []string
	// Port, Default and Base name the arguments that hold those. Out names one
	// that receives the result, and Given what a runner gives its function.
	Port, Default, Base, Out, Given []string
	// Variable names the argument with the environment variable that also sets a flag.
	Variable []string
	// Host is where a library goes unless told otherwise. $1 is what the
	// pattern's first * matched, and $0 the argument.
	Host string
	// Scheme applies where the address shows none.
	Scheme string
	// Keys are the properties that hold the address; $1 is the argument.
	Keys []string
	// Name is the key or text that applies without an argument.
	Name string
	// Prefix goes before the key or text, and With between joined arguments.
	Prefix, With string
	// When and Unless make the row depend on an argument.
	When, Unless Condition
	// In lists the calls or functions of which one must enclose this one, and On
	// the types of which the receiver must be one.
	In, On []string
	// Skip lists the options of a command whose values are not destinations.
	Skip []string

	Unlisted bool // the row is a guess at a library that the tables lack
	Based    bool // the client may have a base address, so an unknown text may be a path
	Builder  bool // the call begins a request that another call sends
	Page     bool // a relative URL goes to the page's own host
	Bare     bool // a single word is a host, not a relative URL
	Explicit bool // the argument may as well be a file or a name: only a plain address counts
	Named    bool // the argument names a resource or a connection string
	Each     bool // the value holds several: connections, or what a runner gives in turn
	Fixes    bool // further positional arguments go to the function that is wrapped
	Command  bool // the arguments are the words of a command line
}

// A Condition holds when an argument spells one of some names or texts. The
// name * is any.
type Condition struct {
	Argument string
	Names    []string
}

var firstArgument = []string{"0"}

// parseRow reads a table's line: a role, a pattern and options.
func parseRow(line string) (row Row, pattern string, err error) {
	fields := slices.AppendSeq(make([]string, 0, 8), strings.FieldsSeq(line))
	if len(fields) < 2 {
		return row, "", fmt.Errorf("row %q has no pattern", line)
	}
	row = Row{Role: Role(fields[0]), At: firstArgument}
	switch client := fact.Client(fields[0]); client {
	case fact.HTTP, fact.GRPC, fact.Database, fact.Cache, fact.Broker, fact.Socket, fact.SDK:
		row.Role, row.Client = Connect, client
	}
	for _, option := range fields[2:] {
		name, value, _ := strings.Cut(option, "=")
		if !row.set(name, value) {
			return row, "", fmt.Errorf("row %q has the unknown option %q", line, name)
		}
	}
	return row, fields[1], nil
}

func (r *Row) set(option, value string) bool {
	switch option {
	case "at":
		r.At = strings.Split(value, ",")
	case "port":
		r.Port = strings.Split(value, ",")
	case "default":
		r.Default = strings.Split(value, ",")
	case "variable":
		r.Variable = strings.Split(value, ",")
	case "base":
		r.Base = strings.Split(value, ",")
	case "out":
		r.Out = strings.Split(value, ",")
	case "given":
		r.Given = strings.Split(value, ",")
	case "key":
		r.Keys = strings.Split(value, ",")
	case "skip":
		r.Skip = strings.Split(value, ",")
	case "in":
		r.In = strings.Split(value, "|")
	case "on":
		r.On = strings.Split(value, "|")
	case "host":
		r.Host = value
	case "scheme":
		r.Scheme = value
	case "name":
		r.Name = value
	case "prefix":
		r.Prefix = value
	case "with":
		r.With = value
	case "when":
		r.When = parseCondition(value)
	case "unless":
		r.Unless = parseCondition(value)
	default:
		return r.setSwitch(option)
	}
	return true
}

func (r *Row) setSwitch(option string) bool {
	switch option {
	case "fixes":
		r.Fixes = true
	case "based":
		r.Based = true
	case "builder":
		r.Builder = true
	case "page":
		r.Page = true
	case "bare":
		r.Bare = true
	case "explicit":
		r.Explicit = true
	case "named":
		r.Named = true
	case "each":
		r.Each = true
	case "command":
		r.Command = true
	default:
		return false
	}
	return true
}

func parseCondition(text string) Condition {
	argument, names, _ := strings.Cut(text, ":")
	return Condition{Argument: argument, Names: strings.Split(names, "|")}
}

// rowOf turns a repository's own client call into a row.
func rowOf(call fact.ClientCall) *Row {
	row := &Row{Role: Connect, Client: call.Client, At: []string{"0"}, Host: call.Host, Bare: true}
	if call.Argument != "" {
		row.At = []string{call.Argument}
	}
	if row.Client == "" {
		row.Client = fact.HTTP
	}
	return row
}

// generic reports a role that a project's own method of the same name overrides.
func (r *Row) generic() bool {
	switch r.Role {
	case Lookup, Pass, Fallback, List, Concat, Format, URL, Join, Append, Replace, Keys, Values, Pairs:
		return true
	}
	return false
}
