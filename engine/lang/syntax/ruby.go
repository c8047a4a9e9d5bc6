package syntax

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// Shovel is Ruby's <<. It writes to a logger or a stream, and adds to anything else.
func Shovel(left, right *Node) *Node {
	if left == nil || right == nil {
		return Make(Binary, "<<", left, right)
	}
	switch name := strings.ToLower(left.Text); {
	case left.Is(Call) && left.Kids[0].Is(Member) && left.Kids[0].Text == "write":
		left.Kids, left.End = append(left.Kids, right), right.End
		return left
	case strings.HasSuffix(name, "logger"), spell.Among(" log stdout stderr $stdout $stderr ", name):
		return Make(Call, "", Make(Member, "write", left), right)
	case left.Is(Name):
		return Make(Assign, "+=", left, right)
	case left.Is(Assign) && left.Text == "+=":
		return Make(Assign, "+=", left.Kids[0], Make(Binary, "+", left.Kids[1], right))
	}
	return Make(Binary, "<<", left, right)
}
