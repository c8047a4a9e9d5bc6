// Package tokens reads code without a grammar: the languages that have none
// here, files too large for one, and the passages where one fails.
//
// It accepts any text. What it does not understand it passes over one token
// at a time, so a call is never lost with the construct around it.
package tokens

import "github.com/plumbgate/plumbgate/engine/lang/syntax"

// A Dialect is a language, or a set of languages that share a habit.
type Dialect uint16

// The languages. C stands for C++ and Objective-C too, and JavaScript for
// TypeScript.
const (
	C Dialect = 1 << iota
	CSharp
	Dart
	Go
	Groovy
	Java
	JavaScript
	Kotlin
	Lua
	PHP
	Python
	Ruby
	Rust
	Scala
	Swift
	Terraform
)

// The habits.
const (
	// typeFirst languages declare as "Type name".
	typeFirst = C | CSharp | Dart | Groovy | Java
	// lineEnds languages end a statement with its line.
	lineEnds = Go | Groovy | Kotlin | Python | Ruby | Scala | Swift | Terraform
	// endWord languages close a block with "end".
	endWord = Lua | Ruby
	// braceClosures languages write a closure as a bare block.
	braceClosures = Groovy | Kotlin | Scala | Swift
	// bareHeaders languages need no parentheses after "if".
	bareHeaders = Go | Rust | Swift | Python | endWord
	// atAnnotations languages write an annotation as @Name.
	atAnnotations = Dart | Java | JavaScript | Python | braceClosures
	// fatArrows languages write a closure as x => y.
	fatArrows = CSharp | Dart | JavaScript | Scala
	// lastValue languages return the value of a function's last statement.
	lastValue     = Groovy | Ruby | Rust | Scala
	hashComments  = PHP | Python | Ruby | Terraform
	slashComments = ^(Lua | Python | Ruby)
	preprocessed  = C | CSharp
	tripleQuotes  = CSharp | Dart | Java | Python | braceClosures
	generics      = typeFirst | JavaScript | Kotlin | Swift
)

func (d Dialect) is(set Dialect) bool { return d&set != 0 }

// Scoping is how the language scopes names and reads operators.
func (d Dialect) Scoping() syntax.Dialect {
	return syntax.Dialect{Implicit: d.is(PHP | Python | Ruby), Truthy: d.is(JavaScript | Lua | Python | Ruby), Receivers: d.is(Kotlin)}
}

// modifier reports whether a word only qualifies the declaration after it.
func (d Dialect) modifier(word string) bool {
	switch word {
	case "public", "private", "protected", "static", "final", "abstract":
		return !d.is(Go | Lua | Python)
	case "async":
		return true
	case "const":
		return d.is(typeFirst | Kotlin)
	case "internal", "sealed", "override", "virtual", "partial", "readonly", "extern", "unsafe", "volatile", "inline":
		return !d.is(Go | Python | endWord)
	case "required", "event", "implicit", "explicit", "ref", "scoped", "params", "out", "global", "file",
		"late", "external", "factory", "transient", "native", "constexpr", "friend", "typedef", "unsigned":
		return d.is(typeFirst | Swift)
	case "data", "open", "suspend", "lateinit", "companion", "inner", "operator", "infix", "annotation", "vararg",
		"lazy", "fileprivate", "mutating", "weak", "convenience":
		return d.is(Kotlin | Scala | Swift)
	case "export", "declare":
		return d.is(JavaScript)
	case "default":
		return d.is(Java | JavaScript)
	case "synchronized":
		return d.is(Java | Groovy)
	case "pub", "mut":
		return d.is(Rust)
	}
	return false
}

// precedence is how tightly a binary operator binds, or 0 for any other token.
func (d Dialect) precedence(operator string) int {
	switch operator {
	case "??", "?:", "||":
		return 1
	case "or":
		return d.only(hashComments|Lua|CSharp, 1)
	case "and":
		return d.only(hashComments|Lua|CSharp, 2)
	case "&&":
		return 2
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "~=", "=~", "<=>":
		return 3
	case "in", "not":
		return d.only(Python|Kotlin|JavaScript, 3)
	case "to":
		return d.only(Kotlin, 3)
	case "->":
		return d.only(Scala, 3)
	case "|", "&", "^", "<<", "<-":
		return 4
	case "+", "-", "..", "...":
		return 5
	case ".":
		return d.only(PHP, 5)
	case "*", "/", "%", "**":
		return 6
	}
	return 0
}

// only is a level of precedence for an operator that only some languages have.
func (d Dialect) only(set Dialect, level int) int {
	if d.is(set) {
		return level
	}
	return 0
}
