package syntax

import "github.com/plumbgate/plumbgate/engine/spell"

// Infix is a call written between its operands. "key" to value is a pair.
func Infix(left *Node, name string, right *Node) *Node {
	if name == "to" && left.Is(String) {
		return Keyed(left.Text, right)
	}
	return Make(Call, "", Make(Member, name, left), right)
}

// Lazily is the value of a delegated property: that of the block in lazy { }.
func Lazily(delegate *Node) *Node {
	if !delegate.Is(Call) || !delegate.Kids[0].Is(Name) || delegate.Kids[0].Text != "lazy" {
		return delegate
	}
	if body := delegate.Kids[len(delegate.Kids)-1]; body.Is(Func) {
		return Make(Block, "", body.Kids...)
	}
	return delegate
}

// Receiver is the Text of a Self that means the object of the innermost [Scoped] block,
// if there is one, and the name of the variable that holds that object.
const Receiver = "this"

// Scoped writes out a call of Kotlin's with, run or apply, whose block runs on an object.
// It returns any other call as it is.
func Scoped(call *Node) *Node {
	callee, block := call.Kids[0], call.Kids[len(call.Kids)-1]
	var object *Node
	switch {
	case !block.Is(Func):
		return call
	case callee.Is(Name) && callee.Text == "with" && len(call.Kids) == 3:
		object = call.Kids[1]
	case callee.Is(Member) && spell.Among(" run apply ", callee.Text) && len(call.Kids) == 2:
		object = callee.Kids[0]
	default:
		return call
	}
	body := append([]*Node{Make(Declare, "", Make(Name, Receiver), object)}, block.Kids...)
	if callee.Text == "apply" {
		body = append(body, Make(Self, Receiver))
	}
	return Make(Block, "", body...)
}
