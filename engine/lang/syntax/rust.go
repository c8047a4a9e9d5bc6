package syntax

import "strings"

// Own makes the functions of an impl block methods of its type.
func Own(members *Node, owner string) *Node {
	if members.Is(Func) {
		members.Decl.Owner = owner
	} else if members.Is(Group) || members.Is(Block) {
		for _, member := range members.Kids {
			Own(member, owner)
		}
	}
	return members
}

// Expand is the use of a macro. The variables that its format string captures,
// as "{id}" does, follow the written arguments, keyed by their names.
func Expand(macro *Node, args []*Node) *Node {
	n := Make(Macro, "", append([]*Node{macro}, args...)...)
	known := map[string]bool{"": true}
	for _, arg := range args {
		known[arg.Key] = true
	}
	for _, arg := range args {
		if !arg.Is(String) || arg.Key != "" {
			continue
		}
		for _, hole := range strings.Split(strings.ReplaceAll(arg.Text, "{{", ""), "{")[1:] {
			name := Identifier(hole)
			if after := hole[len(name):]; !known[name] && (strings.HasPrefix(after, "}") || strings.HasPrefix(after, ":")) {
				known[name] = true
				captured := Make(Name, name)
				if name == "self" {
					captured = Make(Self, "")
				}
				n.Kids = append(n.Kids, Keyed(name, captured))
			}
		}
	}
	return n
}
