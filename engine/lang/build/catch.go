package build

import (
	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// handlerIn returns the handler that a statement is, or nil. It may be wrapped as
// code that runs only sometimes.
func handlerIn(n *syntax.Node) *syntax.Node {
	for range 3 {
		if n.Is(syntax.Block) && (n.Text == syntax.Catches || n.Text == syntax.Rescues) {
			return n
		}
		if !n.Is(syntax.Branch) && !n.Is(syntax.Block) || len(n.Kids) == 0 {
			break
		}
		n = n.Kids[0]
	}
	return nil
}

// noteCatch records the last of some siblings if it handles the exceptions of
// those before it. It must be the next to be read.
func (b *builder) noteCatch(siblings []*syntax.Node) {
	last := len(siblings) - 1
	handler := handlerIn(siblings[last])
	if handler == nil {
		return
	}
	guarded := last - 1
	for guarded >= 0 && (siblings[guarded] == nil || handlerIn(siblings[guarded]) != nil) {
		guarded--
	}
	if guarded < 0 {
		return
	}
	tried := siblings[guarded : guarded+1]
	if handler.Text == syntax.Rescues {
		tried = siblings[:guarded+1]
	}
	catch := summary.Catch{Def: -1, Scope: b.scope, Tried: offsets(syntax.Make(syntax.Group, "", tried...)), Span: b.span(siblings[last])}
	if caught := handler.Kids[0]; caught != nil && caught.Kids[0].Is(syntax.Name) && caught.Kids[0].Text != "_" {
		catch.Def = len(b.Defs)
	}
	written := handler.Decl.Type
	for at, name := range spell.Identifiers(written) {
		rest := written[at+len(name):]
		isQualifier := rest != "" && (rest[0] == '.' || rest[0] == ':' || rest[0] == '\\')
		if !isQualifier {
			catch.Types = append(catch.Types, name)
		}
	}
	b.Catches = append(b.Catches, catch)
}
