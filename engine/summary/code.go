package summary

// Code is what a source file holds.
type Code struct {
	Language string
	// Package is the declared package or namespace.
	Package string
	Imports []Import
	// Scopes[0] is the file itself. A scope comes before those inside it.
	Scopes []Scope
	Defs   []Def
	// Calls are in the order of evaluation: a chain's inner calls come first.
	Calls []Call
	// Statements hold the values that nothing else here does: conditions, what
	// is thrown, and what is evaluated and dropped.
	Statements []Statement
	// Ifs hold the two arms of each if or ternary, by offsets alone. An else
	// that is not written is the zero Span.
	Ifs [][2]Span
	// Exits are the return statements, in the order in which they end.
	Exits []Exit
	// Catches are the handlers of exceptions, in the order in which they start.
	Catches []Catch
	// Words are every identifier and string in the file, in order. Comments
	// and docstrings hold none.
	Words []Word
}

// A Catch handles what is thrown in a range of code.
type Catch struct {
	// Types are the last names of those that it takes. It takes all if there are none.
	Types []string
	// Def is the variable that holds the exception, or -1.
	Def   int
	Scope int
	// Tried is the code that it guards, by offsets alone. Span is the handler.
	Tried Span
	Span
}

// A Statement is an expression whose value is neither stored, passed nor returned.
type Statement struct {
	Kind  StatementKind
	Value Value
	Scope int
	// If indexes the arms that a Condition chooses between.
	If int
	Span
}

// An Exit is a return statement.
type Exit struct {
	Scope int
	// Value indexes the scope's Returns, and is -1 where nothing is returned.
	Value int
	Span
}

// A StatementKind says what becomes of a statement's value.
type StatementKind uint8

// The kinds of statement.
const (
	Dropped   StatementKind = iota
	Condition               // it chooses the arm of an if
	Thrown
)

// A Word is one identifier, or one run of text in a string.
type Word struct {
	Text string
	// A file has many words, so their places are kept small.
	Line, Start, End int32
	Literal          bool
}

// Span is where the word stands.
func (w Word) Span() Span {
	return Span{Line: int(w.Line), EndLine: int(w.Line), Start: int(w.Start), End: int(w.End)}
}

// An Import brings in a module, or one name from it.
type Import struct {
	// Module is as written: "net/http", "./billing", "org.slf4j".
	Module string
	// Name is the member imported, "*" for all, or empty for the module itself.
	Name string
	// As is what the file calls it.
	As string
	// TypeOnly marks an import that is gone when the program runs.
	TypeOnly bool
	// Scope is where the statement stands.
	Scope int
	Span
}

// Qualified is the As of an import that no statement makes: a name that is
// written in full where it is used.
const Qualified = "."

// A Scope is the file, a type or a function.
type Scope struct {
	Kind ScopeKind
	// Name is empty for a closure that is assigned to nothing.
	Name   string
	Parent int
	// Owner is the type of a method declared outside it, as in Go and Rust.
	Owner string
	// Bases are what a type extends, implements or embeds. One that starts with [Root] is at the top level.
	Bases []string
	// Type is a function's declared result, written as Def.Type is.
	Type     string
	TypeArgs []string
	// Static marks a method of the type itself, where an instance may have one
	// of the same name, as in Ruby.
	Static bool
	// Keyed marks a closure that is named after the key or the field that holds it. That name is in no scope.
	Keyed bool
	// Data marks a type for which the compiler writes a method that prints its
	// fields: a record, a data class or a case class.
	Data bool
	// Params index Defs, in order and without the receiver.
	Params  []int
	Returns []Value
	// Exit is where the first return ends that no branch encloses, or zero.
	Exit int
	// Annotations index Calls.
	Annotations []int
	Span
}

// Root starts the name of a base that is written as ::Base is.
const Root = "."

// A ScopeKind is a form of scope.
type ScopeKind uint8

// The forms of scope.
const (
	FileScope ScopeKind = iota
	TypeScope
	FunctionScope
	ConstructorScope
)

// A Def gives a name a value: one declaration, assignment or parameter.
type Def struct {
	Kind DefKind
	Name string
	// Scope is where the statement stands.
	Scope int
	// Type is the declared type without arguments or pointers, if written.
	// Its qualifiers are joined by dots in every language.
	Type     string
	TypeArgs []string
	// Pointer marks a type that is written with a star, as *T and []*T are.
	Pointer bool
	// Variadic marks a parameter that takes all the positional arguments from its own on.
	Variadic bool
	// Value is what is assigned, or a parameter's default.
	Value Value
	// Target is what a Field is set on: Self, or the a of a.b = c and a["b"] = c.
	Target Value
	// Later index the Defs further on that may replace this one before a use of it
	// runs: on a loop's next pass, or before a closure is called.
	Later []int
	// Annotations index Calls.
	Annotations []int
	Span
}

// A DefKind is a form of definition.
type DefKind uint8

// The forms of definition.
const (
	Global DefKind = iota // at the top of the file
	Field                 // of a type or an object
	Var                   // in a function
	Param
)

// A Call is a call, a construction or an annotation.
type Call struct {
	Form CallForm
	// Callee is a Symbol, Local or Member; a chain has a Result inside.
	Callee   Value
	TypeArgs []string
	// Args carry their keyword in Key. A trailing block or lambda comes last.
	Args  []Value
	Scope int
	Span
}

// Block is the callee by which a Ruby method calls the block that it was given.
const Block = "yield"

// A CallForm is the syntax of a call.
type CallForm uint8

// The forms of call.
const (
	Invoke     CallForm = iota
	Construct           // new T(...), or a struct literal that names its type
	Annotation          // an annotation, attribute, decorator or struct tag
	Macro
)
