package syntax

import (
	"path"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// GoImport imports a package, under the name that its path suggests unless
// the file gives one.
func GoImport(module, as string) *Node {
	if as == "." {
		return ImportOf(module, "*", "")
	}
	if as == "" {
		as = path.Base(module)
		if strings.HasPrefix(as, "v") && strings.Trim(as, "0123456789") == "v" {
			as = path.Base(path.Dir(module))
		}
		if as == "go" { // a repository with a folder for each language
			as = path.Base(module[:max(0, strings.LastIndex(module, "/go"))])
		}
		as = strings.TrimPrefix(as, "go-")
		if end := strings.IndexAny(as, ".-"); end > 0 {
			as = as[:end]
		}
	}
	return ImportOf(module, "", as)
}

// GoSides pairs the two sides of an assignment. A value that comes with an
// error or an ok is the call's result itself.
func GoSides(targets, values []*Node) (target, value *Node) {
	if len(targets) == 2 && len(values) == 1 && isStatus(targets[1]) {
		return Make(List, "", targets...), Make(List, "", values[0], nil)
	}
	return Tuple(targets), Tuple(values)
}

func isStatus(n *Node) bool {
	if !n.Is(Name) {
		return false
	}
	name := strings.ToLower(n.Text)
	return strings.Contains(name, "err") || spell.Among(" _ e ok found exists present set ", name)
}

// GoRange declares the variables of a range clause. The second is the element.
func GoRange(targets []*Node, source *Node) *Node {
	if len(targets) < 2 {
		return EachKey(Tuple(targets), source)
	}
	return Make(Group, "", Each(targets[1], source), Make(Declare, "", targets[0], nil))
}

// Tuple is a list of several nodes, or the one node, or nil for none.
func Tuple(nodes []*Node) *Node {
	switch len(nodes) {
	case 0:
		return nil
	case 1:
		return nodes[0]
	}
	return Make(List, "", nodes...)
}

// GoTags reads each key:"value" of a struct tag as an annotation.
func GoTags(tag *Node) (annotations []*Node) {
	if tag == nil {
		return nil
	}
	for rest := tag.Text; ; {
		key, after, _ := strings.Cut(rest, ":")
		value, err := strconv.QuotedPrefix(after)
		if err != nil {
			return annotations
		}
		callee := Make(Symbol, strings.TrimSpace(key))
		argument := Make(String, Unescape(value[1:len(value)-1]))
		annotations = append(annotations, Make(Annotation, "", callee, argument).At(tag.Start, tag.End))
		rest = after[len(value):]
	}
}

// GoReturn returns a value that comes with an error or an ok. The literal
// beside a failure is a placeholder, which no caller uses.
func GoReturn(value, status *Node) *Node {
	if (value.Is(String) || value.Is(Constant)) && (!status.Is(Constant) || status.Text == "false") {
		return Make(Throw, "", status)
	}
	if !status.Is(Constant) {
		status = Make(Throw, "", status)
	}
	return Make(Group, "", status, Make(Return, "", value))
}
