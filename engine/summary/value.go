package summary

// A Value is an expression, reduced to what matters for following text
// through a program.
type Value struct {
	Kind Kind
	// Rooted marks a Symbol that is looked up at the top level alone, as ::Invoice is.
	Rooted bool
	// Line is where a Symbol or a Member is named.
	Line int32
	Text string
	// Ref indexes File.Defs, File.Calls or File.Scopes, as Kind says.
	Ref   int
	Parts []Value
	// Key names this value as an argument or as a field of a record.
	Key string
}

// A Kind is a form of value.
type Kind uint8

// Source readers produce the forms up to Function; config readers produce
// Literal, Concat, OneOf, Fallback and the references from Variable on.
const (
	// Unknown is any other expression. Parts are the operands that it is
	// computed from, and Text is its operator, if it has one.
	Unknown Kind = iota
	// Literal is a string or symbol, with quotes and escapes undone, in Text.
	Literal
	// Constant is a number, boolean or null, spelled in Text.
	Constant
	// Concat joins Parts as text: a sum, an interpolation or a template.
	Concat
	// OneOf is any of Parts: a conditional, or the variable Text, set on several
	// paths.
	OneOf
	// Fallback is the first of Parts that is set, as in a || b or ${A:-b}.
	Fallback
	// Local is the variable or parameter Defs[Ref], as it stands at this use.
	Local
	// Symbol is the name Text, which no enclosing function defines.
	Symbol
	// Self is the receiver: this, self, or a Go method's receiver.
	Self
	// Member is the field Text of Parts[0], however written: a.b, a->b, a::b.
	Member
	// Index is Parts[0][Parts[1]].
	Index
	// Result is what Calls[Ref] returns.
	Result
	// Record is an object, map or struct literal. Each of Parts has a Key, but
	// for a spread. Text is its type, if written.
	Record
	// List is an array or tuple of Parts.
	List
	// Function is the closure or block Scopes[Ref].
	Function
	// Variable is the environment variable Text.
	Variable
	// Property is the configuration key Text.
	Property
)

// KeyOperand is the Text of the Unknown subscript with which a loop takes the keys
// or positions of a collection, and not its elements.
const KeyOperand = "key"

// IsBlank reports a value that says nothing, as that of a declaration without one.
func (v Value) IsBlank() bool { return v.Kind == Unknown && v.Text == "" && len(v.Parts) == 0 }

// Owner is what a Member is taken from, and blank for any other value.
func (v Value) Owner() Value {
	if v.Kind != Member {
		return Value{}
	}
	return v.Parts[0]
}

// LiteralText is the text of a Literal, and "" for any other value.
func (v Value) LiteralText() string {
	if v.Kind != Literal {
		return ""
	}
	return v.Text
}

// Root is what a chain of members starts from: a, for a.b.c.
func (v Value) Root() Value {
	for v.Kind == Member {
		v = v.Parts[0]
	}
	return v
}
