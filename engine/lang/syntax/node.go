// Package syntax is the small tree that every reader of source produces. It
// keeps only what bears on where text flows, and names no language.
package syntax

import (
	"errors"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Tree is one file, or one region of it.
type Tree struct {
	Root *Node
	// Words are in any order, and have no lines yet.
	Words []summary.Word
}

// AddWord records an identifier or a string.
func (t *Tree) AddWord(text string, start, end int, literal bool) {
	if text != "" {
		t.Words = append(t.Words, summary.Word{Text: text, Start: int32(start), End: int32(end), Literal: literal})
	}
}

// MaxWords is how many names and strings one file may hold. Each costs up to a
// kilobyte by the time that the file is summarised.
const MaxWords = 1_500_000

// ErrTooLong is the fault of a file with more than [MaxWords].
var ErrTooLong = errors.New("it holds more than the limit of 1.5 million names and strings")

// MaxCalls is how many calls one file may make. Each can become a finding, which costs some kilobytes.
const MaxCalls = 100_000

// ErrTooManyCalls is the fault of a file with more than [MaxCalls].
var ErrTooManyCalls = errors.New("it makes more than the limit of 100,000 calls")

// A Node is a statement or an expression. A nil Node is one that is absent.
type Node struct {
	Op   Op
	Text string
	// Key names the node as an argument or as a field of a record.
	Key        string
	Kids       []*Node
	Start, End int
	Decl       *Decl
}

// A Decl is what a declaration says besides its name and value.
type Decl struct {
	// Type is as written: a variable's type, or a function's result.
	Type        string
	Annotations []*Node
	// Params are Declare nodes. A Type's are those of its primary constructor.
	Params []*Node
	// Bases are as written.
	Bases []string
	// Owner is the type of a method declared outside it, and Receiver is the
	// name that stands for Self in a method's body.
	Owner, Receiver string
	Constructor     bool
	// Yields marks a function that returns the value of its last statement.
	Yields bool
	// Property marks a parameter that also declares a field.
	Property bool
	// Static marks a method of the type itself, and TypeOnly an import of types.
	Static, TypeOnly bool
	// Data marks a record, a data class or a case class.
	Data bool
}

// An Op is a form of node.
type Op uint8

// The forms of expression, then of statement.
const (
	Other      Op = iota // computed from Kids by the operator Text, if any
	Name                 // Text, which may be a variable
	Symbol               // Text, which is never a variable
	Rooted               // Text, at the top level
	Self                 // the receiver
	String               // Text, unquoted
	Constant             // Text
	Variable             // the environment variable Text
	Concat               // Kids, joined as text
	Fallback             // the first of Kids that is set; in a pattern, a target and its default
	Binary               // Kids[0] Text Kids[1], which the Dialect gives a meaning
	Member               // the field Text of Kids[0]
	Index                // Kids[0][Kids[1]]
	Record               // Kids with Keys, of the type Text
	List                 // Kids
	Call                 // Kids[0](Kids[1:]), with the type arguments Text
	New                  // as Call
	Annotation           // as Call
	Macro                // as Call
	Func                 // named Text, with the body Kids

	Type    // named Text, with the members Kids
	Group   // Kids in turn, and the value of the last
	Block   // a Group whose declarations end with it
	Branch  // one of Kids; a nil one is the path that does nothing
	Declare // the pattern Kids[0] with the value Kids[1]; to the function's end if Text is Hoisted
	Assign  // Kids[0] Text Kids[1]
	Outer   // Text is not local to this function, though assigned in it
	Return  // Kids[0], if any
	Throw   // Kids
	Import  // the member Key of the module Text, called Kids[0]
	Package // Text
)

// Hoisted is the Text of a declaration that outlives its block.
const Hoisted = "var"

// Confined is the Text of one that ends with its block where others do not, and of that block.
const Confined = "let"

// Tested is the Text of a Branch whose arm an if chooses.
const Tested = "if"

// Repeated is the Text of a Branch that is a loop.
const Repeated = "loop"

// A Dialect is how a language scopes names and reads operators.
type Dialect struct {
	// Implicit is true where assigning to a name declares it, for the whole
	// of its function.
	Implicit bool
	// Truthy is true where "or" yields an operand rather than a boolean.
	Truthy bool
	// Receivers is true where a block may run on an object, whose members it names bare.
	Receivers bool
}

// Make returns a node that spans its kids.
func Make(op Op, text string, kids ...*Node) *Node {
	n := &Node{Op: op, Text: text, Kids: kids}
	for _, kid := range kids {
		if kid == nil || kid.End == 0 {
			continue
		}
		if n.End == 0 || kid.Start < n.Start {
			n.Start = kid.Start
		}
		n.End = max(n.End, kid.End)
	}
	return n
}

// At sets where a node stands.
func (n *Node) At(start, end int) *Node {
	n.Start, n.End = start, end
	return n
}

// Is reports whether a node is present and has the form op.
func (n *Node) Is(op Op) bool { return n != nil && n.Op == op }

// Keyed names a value as an argument or a field.
func Keyed(key string, value *Node) *Node {
	if value == nil {
		value = &Node{}
	}
	value.Key = key
	return value
}

// Pair is an entry of a record. A key that is computed stays an operand.
func Pair(key, value *Node) *Node {
	if key.Is(String) || key.Is(Symbol) || key.Is(Constant) {
		return Keyed(key.Text, value)
	}
	return Make(Other, ":", key, value)
}

// Maybe is code that runs once, or not at all.
func Maybe(kids ...*Node) *Node {
	return Make(Branch, "", Make(Block, "", kids...), nil)
}

// Loop is code that runs any number of times.
func Loop(kids ...*Node) *Node {
	return Make(Branch, Repeated, Make(Block, "", kids...), nil)
}

// If runs one of two arms after a condition, and has that arm's value.
func If(condition, then, otherwise *Node) *Node {
	return Make(Group, "", condition, Make(Branch, Tested, then, otherwise))
}

// Not is the opposite of a condition.
func Not(condition *Node) *Node { return Make(Other, "!", condition) }

// Each declares a loop's variables as some element of a source.
func Each(pattern, source *Node) *Node {
	return Make(Declare, "", pattern, Make(Index, "", source, nil))
}

// Comprehension is an element after the clauses that declare its variables, which are its own.
func Comprehension(clauses []*Node, element *Node) *Node {
	for _, clause := range clauses {
		if clause.Is(Declare) {
			clause.Text = Confined
		}
	}
	return Make(Block, Confined, append(clauses, element)...)
}

// EachKey declares a loop's variable as some key or position of a source.
func EachKey(pattern, source *Node) *Node {
	return Make(Declare, "", pattern, Make(Index, "", source, Make(Other, summary.KeyOperand)))
}

// The Texts of a Block that handles exceptions.
const (
	Catches = "catch"  // those of the statement before it
	Rescues = "rescue" // those of all the statements before it
)

// Handler is the body of a catch. It takes the types that are written, or any,
// and its variable is a declaration, a pattern or nil.
func Handler(kind, types string, variable *Node, body ...*Node) *Node {
	caught := variable
	if variable != nil && variable.Op != Declare {
		caught = Make(Declare, "", variable, nil)
		caught.Decl = &Decl{Type: types}
	}
	n := Make(Block, kind, append([]*Node{caught}, body...)...)
	n.Decl = &Decl{Type: types}
	return n
}

// ImportOf imports a module's member, or the module itself, under a name.
func ImportOf(module, name, as string) *Node {
	return &Node{Op: Import, Text: module, Key: name, Kids: []*Node{{Op: Symbol, Text: as}}}
}

// Annotate puts annotations on a declaration, or on each of a group.
func Annotate(n *Node, annotations []*Node) *Node {
	switch {
	case len(annotations) == 0:
		return n
	case n.Is(Group) && len(n.Kids) > 0:
		n.Kids[0] = Annotate(n.Kids[0], annotations)
		return n
	case !n.Is(Func) && !n.Is(Type) && !n.Is(Declare):
		return Make(Group, "", append(annotations, n)...)
	case n.Decl == nil:
		n.Decl = &Decl{}
	}
	n.Decl.Annotations = append(annotations, n.Decl.Annotations...)
	if n.Op != Declare {
		n.Start = min(n.Start, annotations[0].Start)
	}
	return n
}

// AsAnnotation turns a name or a call into an annotation.
func AsAnnotation(n *Node) *Node {
	if n.Is(Call) {
		n.Op = Annotation
		return n
	}
	return Make(Annotation, "", n)
}

// TakeReceiver makes a function's first parameter its receiver, if it is
// named as one.
func TakeReceiver(f *Node) *Node {
	if params := f.Decl.Params; len(params) > 0 && params[0].Kids[0].Is(Name) {
		if first := params[0].Kids[0].Text; first == "self" || first == "cls" {
			f.Decl.Receiver, f.Decl.Params = first, params[1:]
		}
	}
	return f
}

// Namespace is the declarations of a module inside a file, and then a record of them under its name.
func Namespace(name string, body *Node) *Node {
	members := Make(Record, "")
	var collect func(*Node)
	collect = func(n *Node) {
		switch {
		case n.Is(Group):
			for _, kid := range n.Kids {
				collect(kid)
			}
		case n.Is(Declare) && n.Kids[0].Is(Name):
			members.Kids = append(members.Kids, Keyed(n.Kids[0].Text, Make(Name, n.Kids[0].Text)))
		case n.Is(Func), n.Is(Type):
			members.Kids = append(members.Kids, Keyed(n.Text, Make(Name, n.Text)))
		}
	}
	if collect(body); len(members.Kids) == 0 {
		return body
	}
	return Make(Group, "", body, Make(Declare, "", Make(Name, name), members).At(body.Start, body.Start+1))
}

// Collection is a record if any of its elements has a key, and else a list.
func Collection(elements []*Node) *Node {
	for _, element := range elements {
		if element != nil && element.Key != "" {
			return Make(Record, "", elements...)
		}
	}
	return Make(List, "", elements...)
}
